from bs4.dammit import UnicodeDammit


def text_of(data: bytes, legacy: str = "windows-1252") -> str:
    """Decode text whose encoding is not stated."""
    if data.isascii():
        return data.decode()
    return UnicodeDammit(data, user_encodings=["utf-8", legacy]).unicode_markup or ""
