package fn

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"hash"
	"math"
	"net/url"
	"regexp"
	"strings"
	"unicode/utf16"

	"github.com/google/uuid"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"

	"sluice/internal/sql/types"
)

func init() {
	maybeText := nullable(types.String)
	digest := func(name string, create func() hash.Hash, pairs ...string) Function {
		return Function{
			Name:     name,
			Syntax:   name + "(text)",
			Doc:      "Gives the " + name + " digest in hexadecimal.",
			Examples: examples(pairs...),
			Type:     takes(gives(types.Char(2*create().Size())), "string"),
			Prepare:  perRow(func(r *row) { r.setDigest(create()) }),
		}
	}
	register("Hashes",
		digest("MD5", md5.New, "MD5('')", "d41d8cd98f00b204e9800998ecf8427e"),
		digest("SHA1", sha1.New, "LEFT(SHA1(''), 8)", "da39a3ee"),
		digest("SHA224", sha256.New224, "LEFT(SHA224(''), 8)", "d14a028c"),
		digest("SHA256", sha256.New, "LEFT(SHA256(''), 8)", "e3b0c442"),
		digest("SHA384", sha512.New384, "LEFT(SHA384(''), 8)", "38b060a7"),
		digest("SHA512", sha512.New, "LEFT(SHA512(''), 8)", "cf83e135"),
		Function{
			Name:     "SHA2",
			Syntax:   "SHA2(text, bits)",
			Doc:      "Gives the SHA-2 digest of 224, 256, 384 or 512 bits.",
			Examples: examples("LEFT(SHA2('', 256), 8)", "e3b0c442"),
			Type:     takes(gives(types.VarChar(128)), "string int"),
			Prepare: perRow(func(r *row) {
				if create := sha2Sizes[r.int(1)]; create != nil {
					r.setDigest(create())
				} else {
					r.fail("SHA-2 has no digest of %d bits", r.int(1))
				}
			}),
		},
		Function{
			Name:     "HASH_CODE",
			Syntax:   "HASH_CODE(value)",
			Doc:      "Gives Java's hash code; that of a string loses its sign.",
			Examples: examples("HASH_CODE('ab')", "3105"),
			Type:     takes(gives(types.Int), "text", "number", "bool", "datetime"),
			Prepare:  prepareHashCode,
		},
	)
	register("Encodings",
		Function{
			Name:   "HEX",
			Syntax: "HEX(value)",
			Doc:    "Writes an integer, or a string's bytes, in hexadecimal.",
			Examples: examples(
				"HEX(255)", "FF",
				"HEX('a')", "61",
			),
			Type: takes(gives(types.String), "int", "text"),
			Prepare: perRow(func(r *row) {
				if r.Args[0].Type.IsText() {
					r.out.EndBytes(fmt.Appendf(r.out.BeginBytes(), "%X", r.text(0)))
				} else {
					r.out.EndBytes(fmt.Appendf(r.out.BeginBytes(), "%X", uint64(r.int(0))))
				}
			}),
		},
		Function{
			Name:     "UNHEX",
			Syntax:   "UNHEX(text)",
			Doc:      "Reads hexadecimal digits as bytes, or gives NULL.",
			Examples: examples("UNHEX('61')", "x'61'"),
			Type:     takes(nullable(types.Bytes), "text"),
			Prepare: perRow(func(r *row) {
				text := r.text(0)
				if len(text)%2 == 1 && strings.Contains("0123456789abcdefABCDEF", text[:1]) {
					text = "00" + text[1:] // Flink drops the odd digit.
				}
				if raw, err := hex.DecodeString(text); err == nil {
					r.out.AppendBytes(raw)
				}
			}),
		},
		Function{
			Name:     "TO_BASE64",
			Syntax:   "TO_BASE64(text)",
			Doc:      "Encodes in Base64.",
			Examples: examples("TO_BASE64('gate')", "Z2F0ZQ=="),
			Type:     takes(gives(types.String), "string"),
			Prepare: perRow(func(r *row) {
				r.out.EndBytes(base64.StdEncoding.AppendEncode(r.out.BeginBytes(), r.in[0].BytesAt(r.i)))
			}),
		},
		Function{
			Name:     "FROM_BASE64",
			Syntax:   "FROM_BASE64(text)",
			Doc:      "Decodes Base64 as text.",
			Examples: examples("FROM_BASE64('Z2F0ZQ==')", "gate"),
			Type:     takes(gives(types.String), "string"),
			Prepare: perRow(func(r *row) {
				if raw, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(r.text(0), "=")); err == nil {
					r.out.AppendBytes(raw) // As on Flink, a cast to BYTES gives back every byte.
				} else {
					r.fail("%s is not Base64", excerpt(r.text(0)))
				}
			}),
		},
		Function{
			Name:     "ENCODE",
			Syntax:   "ENCODE(text, charset)",
			Doc:      "Gives the bytes of a string in a character set.",
			Examples: examples("ENCODE('é', 'ISO-8859-1')", "x'e9'"),
			Type:     takes(gives(types.Bytes), "text text"),
			Prepare: withCharset(func(e encoding.Encoding, s string) string {
				out, _ := e.NewEncoder().String(strings.Map(func(c rune) rune {
					if _, err := e.NewEncoder().String(string(c)); err != nil {
						return '?'
					}
					return c
				}, s))
				return out
			}),
		},
		Function{
			Name:     "DECODE",
			Syntax:   "DECODE(bytes, charset)",
			Doc:      "Reads bytes in a character set.",
			Examples: examples("DECODE(x'e9', 'ISO-8859-1')", "é"),
			Type:     takes(gives(types.String), "bytes text"),
			Prepare: withCharset(func(e encoding.Encoding, s string) string {
				out, _ := e.NewDecoder().String(s)
				return out
			}),
		},
		Function{
			Name:     "URL_ENCODE",
			Syntax:   "URL_ENCODE(text)",
			Doc:      "Encodes as a form does.",
			Examples: examples("URL_ENCODE('a b&c')", "a+b%26c"),
			Type:     takes(maybeText, "text"),
			Prepare:  onText(func(s string) string { return javaFormCharacters.Replace(url.QueryEscape(s)) }),
		},
		Function{
			Name:     "URL_DECODE",
			Syntax:   "URL_DECODE(text)",
			Doc:      "Decodes what a form encoded, or gives NULL.",
			Examples: examples("URL_DECODE('a+b%26c')", "a b&c"),
			Type:     takes(maybeText, "text"),
			Prepare: perRow(func(r *row) {
				if s, err := url.QueryUnescape(r.text(0)); err == nil {
					r.setText(validText(s))
				}
			}),
		},
		Function{
			Name:     "PARSE_URL",
			Syntax:   "PARSE_URL(url, part [, key])",
			Doc:      "Takes the PROTOCOL, AUTHORITY, USERINFO, HOST, FILE, PATH, QUERY or REF of a URL, or one key of its QUERY.",
			Examples: examples("PARSE_URL('http://example.com/a?k=v', 'QUERY', 'k')", "v"),
			Type:     takes(maybeText, "text text text?"),
			Prepare:  perRow(parseURL),
		},
		Function{
			Name:       "UUID",
			Syntax:     "UUID()",
			Doc:        "Gives a random UUID.",
			Volatility: PerRow,
			Examples:   examples("CHAR_LENGTH(UUID())", "36"),
			Type:       takes(notNull(types.Char(36)), ""),
			Prepare:    perRow(func(r *row) { r.setText(uuid.NewString()) }),
		},
	)
}

var (
	sha2Sizes = map[int64]func() hash.Hash{
		224: sha256.New224,
		256: sha256.New,
		384: sha512.New384,
		512: sha512.New,
	}
	javaFormCharacters = strings.NewReplacer("~", "%7E", "%2A", "*")
)

func (r *row) setDigest(h hash.Hash) {
	h.Write(r.in[0].BytesAt(r.i))
	r.out.EndBytes(hex.AppendEncode(r.out.BeginBytes(), h.Sum(nil)))
}

func withCharset(convert func(encoding.Encoding, string) string) func(*Call) (Kernel, error) {
	return perRow(func(r *row) {
		if charset, _ := ianaindex.IANA.Encoding(r.text(1)); charset != nil {
			r.setText(convert(charset, r.text(0)))
		} else {
			r.fail("unknown character set %s", excerpt(r.text(1)))
		}
	})
}

// javaHash is String.hashCode.
func javaHash(s string) (h int32) {
	for _, unit := range utf16.Encode([]rune(s)) {
		h = 31*h + int32(unit)
	}
	return h
}

func prepareHashCode(c *Call) (Kernel, error) {
	t := c.Args[0].Type
	if t.Kind == types.KindDecimal {
		return nil, unsupported("HASH_CODE of a DECIMAL")
	}
	fold := func(n uint64) int32 { return int32(n ^ n>>32) }
	return perRow(func(r *row) {
		var h int32
		switch {
		case t.IsText():
			h = javaHash(r.text(0))
			h = max(h, -h)
		case t.Kind == types.KindBoolean:
			h = 1237 // The two values of Java's Boolean.hashCode.
			if r.bool(0) {
				h = 1231
			}
		case t.Kind == types.KindFloat:
			h = int32(math.Float32bits(float32(r.float(0))))
		case t.Kind == types.KindDouble:
			h = fold(math.Float64bits(r.float(0)))
		case t.Kind == types.KindBigInt:
			h = fold(uint64(r.int(0)))
		case t.IsTimestamp():
			h = 31*fold(uint64(r.timestamp(0).Millis)) + int32(r.timestamp(0).Nanos)
		default:
			h = int32(r.int(0))
		}
		r.setInt(int64(h))
	})(c)
}

// urlParts splits a URL of a protocol that java.net.URL knows.
var urlParts = regexp.MustCompile(`(?s)^(?P<PROTOCOL>(?i:https?|ftp|file|mailto)):` +
	`(?://(?P<AUTHORITY>(?:(?P<USERINFO>[^/?#@]*)@)?(?P<HOST>\[[^\]]*\]|[^/?#:]*)(?::\d*)?))?` +
	`(?P<FILE>(?P<PATH>(?:/[^?#]*|[^/?#:][^?#]*)?)(?:\?(?P<QUERY>[^#]*))?)` +
	`(?:#(?P<REF>.*))?$`)

func parseURL(r *row) {
	s := trimControls(r.text(0))
	part := r.text(1)
	m := urlParts.FindStringSubmatchIndex(s)
	group := urlParts.SubexpIndex(part)
	switch {
	case m == nil || group < 0 || r.has(2) && part != "QUERY":
	case m[2*group] < 0:
		if part == "HOST" {
			r.setText("")
		}
	case part == "PROTOCOL":
		r.setText(strings.ToLower(s[:m[2*group+1]]))
	case !r.has(2):
		appendGroup(r.out, s, m, int64(group))
	default:
		for pair := range strings.SplitSeq(s[m[2*group]:m[2*group+1]], "&") {
			if key, value, found := strings.Cut(pair, "="); found && key == r.text(2) {
				r.setText(value)
				return
			}
		}
	}
}
