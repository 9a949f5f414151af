import codecs
import io
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fanstyle.core import decoding
from fanstyle.core.decoding import decode, decode_lines, legacy_encodings
from fanstyle.core.errors import BadInputError

TEXT = "“Un café…” said Zoë.\nIt cost €2.\n"
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
LEGACY = {
    "cp1250": "Śnieg padał całą noc, a młynarz wciąż szukał źródła światła za wzgórzem.",
    "cp1251": "Снег шёл всю ночь, а мельник всё искал огонёк за холмом.",
    "cp1252": "“Il a neigé toute la nuit”, dit le meunier, déjà près de la fenêtre.",
    "cp1254": "“Bütün gece kar yağdı”, dedi değirmenci; ışığı hâlâ tepenin ardında arıyordu.",
}


def streamed(data):
    return "".join(decode_lines(io.BytesIO(data)))


@pytest.mark.parametrize("read", [decode, streamed])
@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n"])
def test_text_as_people_save_it(read, encoding, line_end):
    assert read(TEXT.replace("\n", line_end).encode(encoding)) == TEXT


@pytest.mark.parametrize("read", [decode, streamed])
@pytest.mark.parametrize("encoding", LEGACY)
def test_a_legacy_encoding_is_read_and_named(read, encoding):
    with legacy_encodings() as met:
        assert read(LEGACY[encoding].encode(encoding)) == LEGACY[encoding]
    assert [codecs.lookup(name).name for name in met] == [encoding]


def test_unicode_is_no_legacy_encoding():
    with legacy_encodings() as met:
        assert decode(b"plain\x1a") == "plain"
        assert decode(TEXT.encode()) == decode(TEXT.encode("utf-16")) == TEXT
    assert not met


@pytest.mark.parametrize("read", [decode, streamed])
@pytest.mark.parametrize("start", ["plain\n", "plain "])
def test_the_first_accent_may_come_late(read, start):
    text = start * 400_000 + TEXT
    assert read(text.encode("cp1252")) == text


@pytest.mark.parametrize("read", [decode, streamed])
@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (bytes(range(256)), "binary data"),
        ("é\n".encode() * 3000 + b"\x92.", "byte 9,000 is not valid UTF-8"),
    ],
    ids=["binary", "stray"],
)
def test_what_cannot_be_decoded_is_refused(read, data, cause):
    with pytest.raises(BadInputError, match=cause):
        read(data)


def test_an_endless_line_is_refused():
    with pytest.raises(BadInputError, match="the limit"):
        streamed(b"x" * (decoding.MAX_LINE_CHARACTERS + 1))


@pytest.mark.parametrize("empty", [b"\n", b" \r\n", b',"",\n'])
@patch.object(decoding, "_MOST_EMPTY_LINES", 100)
def test_endless_empty_lines_are_refused(empty):
    assert streamed((b"a\n" + empty * 5) * 100).count("a") == 100
    with pytest.raises(BadInputError, match="over 100 empty lines"):
        streamed(b"a\n" + empty * 101)


@given(st.text("a\r\né😀"), st.sampled_from(["utf-8", "utf-16"]), st.integers(2, 9))
def test_the_size_of_a_block_changes_nothing(text, encoding, block):
    with patch.object(decoding, "_BLOCK_BYTES", block):
        assert streamed(text.encode(encoding)) == decode(text.encode(encoding))
