package corpus

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/words"
)

func TestTokens(t *testing.T) {
	for _, c := range []struct {
		tokenizer  Tokenizer
		text, want string
	}{
		{Tokenizer{}, `"Can't," she said; e-mail 3.14, 1,000 U.S. _really_ snake_case.`, "can't she said e mail 3.14 1,000 u.s really snake_case"},
		{Tokenizer{}, "Café cafe\u0301 CAFÉ ＣＡＦÉ ca\u00adfé", "café café café café café"},
		{Tokenizer{}, "Straße STRASSE İstanbul Java™ quoi\u202f? 😀", "strasse strasse istanbul java quoi"},
		{Tokenizer{}, "Привет, МИР! مرحبا بالعالم नमस्ते दुनिया 안녕 세계", "привет мир مرحبا بالعالم नमस्ते दुनिया 안녕 세계"},
		{Tokenizer{}, "我爱北京。猫、ｺｰﾋｰを飲むGo语言", "我爱 爱北 北京 猫 コーヒー を飲 飲む go 语言"},
		{Tokenizer{}, "กินข้าว", "กิน นข้ ข้า าว"},
		{Tokenizer{}, "caf\xe9 au\xf0 lait\xe2", "caf au lait"},
		{Tokenizer{Split: Characters}, "我爱Go", "我 爱 go"},
		{Tokenizer{Split: Spaces}, "北京大学\u3000New-York , 10\u00a0km caf\xc3", "北京大学 new-york , 10_km caf\xc3"},
		{Tokenizer{KeepCase: true}, "Ａb Éa", "Ab Éa"},
		{Tokenizer{Verbatim: true}, "Ａb e\u0301", "Ａb e\u0301"},
		{Tokenizer{MinLength: 2, DropNumbers: true}, "a é ab 12 3.5 b2", "ab b2"},
	} {
		if got := strings.Join(c.tokenizer.Tokens(c.text), " "); got != c.want {
			t.Errorf("%q gave %q, want %q", c.text, got, c.want)
		}
	}
}

// checkFastPaths compares the lexer with Tokens, which has no pieces and no
// caches, and the shortcuts of segments and spelling with the Unicode libraries.
func checkFastPaths(t *testing.T, l *lexer, text string) {
	t.Helper()
	want := l.Tokens(text)
	for range 2 { // the second time from the caches
		l.tokens = l.tokens[:0]
		l.scan([]byte(text))
		var got []string
		for _, token := range l.tokens {
			got = append(got, string(l.keys.key(token)))
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%+v on %+q:\n got %+q\nwant %+q", l.Tokenizer, text, got, want)
		}
	}
	if !utf8.ValidString(text) {
		return
	}
	for rest := []byte(text); len(rest) > 0; {
		n, segment, _ := words.SplitFunc(rest, true)
		if got, _ := nextSegment(rest); got != n {
			t.Fatalf("the first segment of %+q has %d bytes, not %d", rest, n, got)
		}
		if got, want := l.appendNormal(nil, segment), l.normalizeUnicode(segment); !l.Verbatim && string(got) != string(want) {
			t.Fatalf("%+q is spelled %+q, not %+q", segment, got, want)
		}
		rest = rest[n:]
	}
}

var tokenizers = []Tokenizer{{}, {Split: Characters, KeepCase: true}, {Split: Spaces}, {Verbatim: true, MinLength: 2, DropNumbers: true}}

func TestFastPathsEqualTheGeneralOne(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	tricky := strings.Split("a|Z|7|a|e| | |.|,|:|'|\"|_|’|é|Я|א|漢|字|の|カ|ก|า|\u0e34|\u0301|\u00ad|\u200d|\u202f|\u00a0|。|，|🇫|ℹ|\uff9e|\ufffd|\xe2|\xff|abcdefghijklmnopq", "|")
	for _, tokenizer := range tokenizers {
		l := newLexer(tokenizer)
		for i := range 4000 {
			var text strings.Builder
			for range r.IntN(12) + 2000*oneIf(i%500 == 0) {
				if i%4 == 0 || r.IntN(8) == 0 {
					text.WriteByte(byte(r.IntN(128)))
				} else {
					text.WriteString(pick(r, tricky...))
				}
			}
			checkFastPaths(t, l, text.String())
		}
		checkFastPaths(t, l, "a "+strings.Repeat("b", 3*scanBlock-2))
	}
}

func TestShortcutsHoldForEveryCharacter(t *testing.T) {
	for _, tokenizer := range []Tokenizer{{}, {KeepCase: true}} {
		l := newLexer(tokenizer)
		for r := range rune(0xD800) {
			checkFastPaths(t, l, string([]rune{r, r, ' ', 'E', r}))
		}
	}
}

func FuzzTokenizer(f *testing.F) {
	f.Add("It's 3.5, Ǆ 漢字 กิน\u200d _a_\xff", uint8(0))
	f.Fuzz(func(t *testing.T, text string, which uint8) {
		checkFastPaths(t, newLexer(tokenizers[int(which)%len(tokenizers)]), text)
	})
}
