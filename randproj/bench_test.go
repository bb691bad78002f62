package randproj

import (
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/corpus"
)

func BenchmarkProject(b *testing.B) {
	ctx, sparse := b.Context(), randomMatrix(1, 5000, 50_000, 1_000_000)
	for name, a := range map[string]mat.Matrix{
		"sparse":  sparse,
		"one row": must(sparse.Subset(ctx, dsm.ByIndex{0}, nil)),
		"dense":   must(dsm.AsSpace(ctx, randomMatrix(2, 5000, 4000, 100_000))),
	} {
		for _, kind := range kinds {
			b.Run(name+"/"+string(kind), func(b *testing.B) {
				m := must(Projection{Kind: kind}.Fit(ctx, a))
				for b.Loop() {
					must(m.Project(ctx, a))
				}
			})
		}
	}
}

func BenchmarkIndexer(b *testing.B) {
	ctx, text := b.Context(), zipfText(1, 100_000, 50_000)
	run := func(name string, unitsInCall int, start func() *Indexer) {
		b.Run(name, func(b *testing.B) {
			var tokens int64
			for b.Loop() {
				ix := start()
				for i := 0; i < len(text); i += unitsInCall {
					check(b, ix.Add(ctx, text[i:i+unitsInCall]...))
				}
				tokens += ix.Tokens()
			}
			b.ReportMetric(float64(tokens)/b.Elapsed().Seconds(), "tokens/s")
		})
	}
	plain := func() *Indexer { return must(NewIndexer(Indexing{})) }
	run("at once", len(text), plain)
	run("by sentence", 1, plain)
	run("word order", len(text), func() *Indexer { return must(NewIndexer(Indexing{Order: corpus.Position})) })
	lines := asLines(text)
	b.Run("text", func(b *testing.B) {
		b.SetBytes(int64(len(lines)))
		for b.Loop() {
			must(plain().Read(ctx, corpus.Strings(lines)))
		}
	})
	first := plain()
	check(b, first.Add(ctx, text...))
	run("reflective", len(text), func() *Indexer { return must(first.Reflect(ctx)) })
}
