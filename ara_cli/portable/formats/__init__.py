"""The formats that a result may have. Each is one module here, and one line of `table.FORMATS`."""
