// Package textfile reads text as people save it, and writes it back the same way.
package textfile

import (
	"bytes"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// Decode returns data as UTF-8 without a byte order mark. Line endings stay,
// and so does anything that starts with no mark.
func Decode(data []byte) []byte {
	enc := marked(data)
	if enc == nil {
		return data
	}
	// These decoders replace what they cannot read; they do not fail.
	text, _ := enc.NewDecoder().Bytes(data)
	return text
}

// Encode is the reverse of [Decode]: it gives text the encoding of original.
func Encode(text, original []byte) []byte {
	enc := marked(original)
	if enc == nil {
		return text
	}
	data, _ := enc.NewEncoder().Bytes(text)
	return data
}

// Plain is [Decode] with CRLF turned into LF, for text that is only read.
func Plain(data []byte) []byte {
	text := Decode(data)
	if !bytes.Contains(text, []byte("\r\n")) {
		return text
	}
	return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
}

// Newline returns the line ending that the first line of text has.
func Newline(text []byte) string {
	if i := bytes.IndexByte(text, '\n'); i > 0 && text[i-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

// Line returns the line, counted from 1, that holds the byte at offset.
func Line(text []byte, offset int) int {
	return 1 + bytes.Count(text[:offset], []byte("\n"))
}

func marked(data []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(data, []byte("\xef\xbb\xbf")):
		return unicode.UTF8BOM
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return nil
}

// Like returns generated text as it should replace old: old itself where only
// the way it was saved differs, and else with old's line endings.
func Like(generated, old []byte) []byte {
	switch {
	case len(old) > 0 && bytes.Equal(Plain(generated), Plain(old)):
		return old
	case Newline(old) == "\r\n" && !bytes.Contains(generated, []byte("\r")):
		return bytes.ReplaceAll(generated, []byte("\n"), []byte("\r\n"))
	}
	return generated
}
