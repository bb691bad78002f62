package corpus

import (
	"context"
	"fmt"
	"slices"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/textio"
)

// Scan cuts the sources into units of terms as [Count] does, but passes them on
// instead of keeping them. It calls use with some whole units at a time, in order,
// and stops at its first error. The calls never overlap, but may come from any
// goroutine. Scan returns the files in folders that were not read.
func (t Tokenizer) Scan(ctx context.Context, unit Unit, use func(units [][]string) error, sources ...Source) ([]Skip, error) {
	return scan(ctx, &Options{Tokenizer: t, Unit: unit}, sources, textio.ChunkSize, use)
}

func scan(ctx context.Context, o *Options, sources []Source, chunkSize int, use func([][]string) error) ([]Skip, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	list, err := listInputs(ctx, sources)
	if err != nil {
		return nil, fmt.Errorf("corpus: %w", err)
	}
	r, total := &reading{options: o, chunkSize: chunkSize}, list.size()
	var open [][]string // the last unit, which the next batch may continue
	var refusal error
	err = r.run(ctx, list.inputs, (*worker).spellOut, func(b batch) error {
		if len(open) > 0 {
			open[0] = append(open[0], b.spelled[0]...)
		}
		units := append(open, b.spelled[1:]...) //nolint:gocritic // open is replaced below
		if last := len(units) - 1; last >= 0 {
			if open = [][]string{units[last]}; last > 0 {
				refusal = use(units[:last:last])
			}
		}
		list.skipped = append(list.skipped, b.skipped...)
		dsm.Report(ctx, dsm.Progress{Stage: "read", Done: r.done.Load(), Total: total})
		return refusal
	})
	switch {
	case refusal != nil:
		return list.skipped, refusal
	case err != nil:
		return list.skipped, fmt.Errorf("corpus: %w", err)
	case len(open) > 0:
		return list.skipped, use(open)
	}
	return list.skipped, nil
}

// spellOut is [worker.finish] for a batch that is not kept, and has terms in place of tokens.
func (w *worker) spellOut() batch {
	b := batch{skipped: w.out.skipped}
	w.terms = append(w.terms, make([]string, w.keys.len()-len(w.terms))...)
	terms := make([]string, 0, len(w.tokens))
	endUnit := func() { b.spelled, terms = append(b.spelled, slices.Clip(terms)), terms[len(terms):] }
	for _, token := range w.tokens {
		if token == boundary {
			endUnit()
		} else if token >= firstTerm {
			if w.terms[token] == "" {
				w.terms[token] = string(w.keys.key(token))
			}
			terms = append(terms, w.terms[token])
		}
	}
	endUnit()
	w.out, w.tokens = batch{}, w.tokens[:0]
	return b
}
