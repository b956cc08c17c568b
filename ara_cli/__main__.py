from ara_cli.cli.main import main

main()
