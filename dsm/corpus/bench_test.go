package corpus

import (
	"strings"
	"testing"
)

func BenchmarkCount(b *testing.B) {
	var han []rune
	for r := rune(0x4E00); len(han) < 3000; r += 3 {
		han = append(han, r)
	}
	text := zipfText(1, 100_000, latin, " ")
	documents := Options{Kind: DocumentTerm, MinDocs: 5}
	for _, c := range []struct {
		name, text string
		o          Options
	}{
		{"windows", text, Options{MinCount: 5}},
		{"positions", text, Options{MinCount: 5, Mark: Position}},
		{"one-line", strings.ReplaceAll(text, "\n", ""), Options{MinCount: 5}},
		{"documents", text, documents},
		{"cyrillic", zipfText(1, 100_000, []rune("абвгдежзиклмнопрстуфхцчшыэюЯ"), ", "), documents},
		{"han", zipfText(1, 100_000, han, ""), documents},
		{"records.jsonl", `{"id":1,"text":"` + strings.ReplaceAll(text, "\n", "\"}\n{\"id\":1,\"text\":\"") + `"}`, documents},
		{"records.csv", "id,text\n1," + strings.ReplaceAll(text, "\n", "\n1,"), documents},
		{"tagged.conllu", strings.Repeat(conllu+"\n", 50_000), Options{Kind: Dependency}},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.SetBytes(int64(len(c.text)))
			for b.Loop() {
				mustCount(b, c.o, stream(c.name, c.text))
			}
		})
	}
}

func BenchmarkQuery(b *testing.B) {
	o := Options{Kind: DocumentTerm}
	counter, err := NewCounter(o, mustCount(b, o, Strings(zipfText(1, 50_000, latin, " "))).Lexicon)
	query := Strings(zipfText(2, 1, latin, " "))
	b.ReportAllocs()
	for err == nil && b.Loop() {
		_, err = counter.Count(b.Context(), query)
	}
	if err != nil {
		b.Fatal(err)
	}
}
