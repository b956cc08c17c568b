"""What is taken for a secret, and what is left in peace."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ara_cli.ledger.secrets import Masker
from ara_cli.model.masks import identity
from ara_cli.portable.redact import known_secrets, redact, secrets_in, without_home

SECRETS = [
    '{"api_key": "SECRETvalue"}',
    '{"config": {"wandbApiKey": "SECRET-0a1b"}}',
    "{'Authorization': 'Bearer SECRET00000000'}",
    "Headers([('x', 'Bearer SECRET0000000000000')])",
    "{'X-Api-Key': 'SECRET00'}",
    '{"token": "SECRET0123456"}',
    r'{"args": "{\"password\": \"SECRET value\"}"}',
    "Namespace(lr=0.1, hf_token='SECRETvalue')",
    "DB_PASS: SECRET01\n",
    "db_password: SECRETvalue\n",
    "GET /x?a=1&access_token=SECRET01&b=2",
    "python train.py --api-key SECRET01 --lr 3",
    "['train.py', '--token', 'SECRET0123456']",
    "AccountName=a;AccountKey=SECRET01==",
    "postgres://me:SECRET@db.invalid/x",
    "loaded hf_SECRET0000000000000000 at last",
    r'"line\nsk-proj-SECRET00000000000000000"',
    "-----BEGIN PRIVATE KEY-----\n" + "SECRET00" * 8 + "\n-----END PRIVATE KEY-----",
]
HONEST = [
    "max_tokens: 512\ntokenizer: gpt2\n",
    '{"max_tokens": 512, "tokenizer": "gpt2", "eos_token": "endoftext12345", "pad_token": "[PAD]"}',
    '{"token": "tokenization", "next_token": "Paris", "key": "layer1.0.conv1.weight"}',
    '{"secret": 0.123456789, "token": 1234567890123, "password": null, "pass": "all_checks_passed"}',
    "time_per_token=1250.5ms token: 12.5it/s secret=0.953125 auth=1e-1000000",
    '["password=", 0.123456, "x"]',
    """{"a": "password: 'abc", "acc": 0.9, "b": "it's"}""",
    'token = tokenizer.decode(x1)\napi_key = os.environ["OPENAI_API_KEY"]\nlogin(password=password)',
    'headers = {"Authorization": f"Bearer {token}", "api_key": "${KEY}"}\nf(api_key=args.key2)',
    'url = f"https://{user}:{password}@host.invalid"',
    "task-0123456789abcdef0123456789abcdef hf_AutoModelForCausalLM",
    "the secret sentence was recovered; see https://example.invalid:8080/a@b",
]


@pytest.mark.parametrize("text", SECRETS)
def test_a_secret_is_recognised(text):
    clean = redact(text.encode(), [])
    assert b"SECRET" not in clean and b"[redacted]" in clean
    assert redact(clean, []) == clean


@pytest.mark.parametrize("text", HONEST)
def test_honest_text_is_left_alone(text):
    assert redact(text.encode(), []) == text.encode()


def test_variables_and_dotenv_files(tmp_path):
    (tmp_path / "src").mkdir()
    (tmp_path / ".env").write_bytes(b'\xef\xbb\xbfexport A_TOKEN="two words"\r\nMODEL=gpt2-large\r\n')
    (tmp_path / "src/.env").write_text("OPENAI=0a1b2c3d4e5f6a7b8c9d # a comment\n")
    (tmp_path / ".env.example").write_text("A_TOKEN=your-token-here\n")
    environ = {
        "MYSQL_PWD": "hunter22",
        "PWD": "/data/project",
        "MAX_TOKENS": "a thousand",
        "TOKENIZERS_PARALLELISM": "sometimes",
        "MY_TOKEN": "0.953125",
    }
    assert set(known_secrets(str(tmp_path), environ)) == {b"two words", b"0a1b2c3d4e5f6a7b8c9d", b"hunter22"}


def test_a_password_that_is_a_word_renames_no_metric():
    result = b'{"postgres_ms": 3, "postgres": 4, "login": "postgres"}'
    clean = redact(result, secrets_in({"DB_PASSWORD": "postgres"}))
    assert json.loads(clean) == {"postgres_ms": 3, "postgres": 4, "login": "[redacted]"}


def test_the_home_folder(monkeypatch):
    monkeypatch.setenv("HOME", "/box")
    text = rb'"/box" /box/a "x\n/box/b" data/box/c /boxes /box.txt -I/home/me/lib /home/meg'
    short = rb'"~" ~/a "x\n~/b" data/box/c /boxes /box.txt -I~/lib /home/meg'
    assert without_home(text, ["/home/me"]) == short


PIECES = ["password", "token", "api_key", ":", "=", " ", '"', "'", "\\", ",", "abc12345xy", "://", "@", "--"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)
VALUES = st.one_of(TEXTS, st.floats(allow_nan=False), st.integers())


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(st.lists(st.one_of(VALUES, st.dictionaries(TEXTS, VALUES, max_size=1)), max_size=6))
def test_json_stays_json_and_keeps_its_numbers(data):
    def numbers(items):
        values = [next(iter(item.values()), None) if isinstance(item, dict) else item for item in items]
        return [value if isinstance(value, int | float) else None for value in values]

    assert numbers(json.loads(redact(json.dumps(data).encode(), []))) == numbers(data)


def test_a_masked_param_compares_as_its_value_does():
    params = {
        "token": "abcd1234efgh",
        "db": "postgres://me:hunter2@db.invalid/x",
        "client": {"password": "hunter2", "retries": 3},
        "search_key": "abcd0123456789abcdef",
        "clip": float("inf"),
        "max_tokens": 512,
        "tokenizer": "gpt2",
    }
    masked = Masker([]).params(params)
    text = json.dumps(masked, allow_nan=False)
    assert "hunter2" not in text and "abcd" not in text and "db.invalid" in text
    assert (masked["max_tokens"], masked["tokenizer"]) == (512, "gpt2")
    assert all(identity(masked[name]) == identity(value) for name, value in params.items())
    assert identity(masked["token"]) != identity("abcd1234efgi")
    assert Masker([]).params(masked) == masked
