package semspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/corpus"
)

// A candidate is a word outside the lexicon that updates have met. Keeping its
// tally lets a word join that is too rare in any one of them.
type candidate struct {
	word             string
	count, documents int64
}

// learnWords gives m, which is a copy, the lexicon that follows from the new rows
// of counts. It returns them without the words that have no column.
func (m *Model) learnWords(ctx context.Context, c dsm.Change) (*dsm.Matrix, error) {
	counts, err := dsm.AsMatrix(ctx, c.Rows)
	if err != nil {
		return nil, err
	}
	met, err := tallyWords(counts)
	if err != nil {
		return nil, err
	}
	documents, _ := counts.Dims()
	if err := m.growLexicon(met, c.Known+documents); err != nil {
		return nil, err
	}
	inLexicon, err := counts.Subset(ctx, nil, dsm.Where(func(col dsm.Line) bool {
		_, ok := m.lexicon.Terms.Index(col.Label)
		return ok
	}))
	if err != nil {
		return nil, err
	}
	// As in the corpus, words outside the lexicon add nothing to a document's length.
	inLexicon, err = inLexicon.MapRows(ctx, func(i int, out []float64) error {
		_, values := inLexicon.Row(i)
		copy(out, values)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return m.dropRareWords(ctx, inLexicon)
}

func tallyWords(counts *dsm.Matrix) ([]candidate, error) {
	words := counts.ColLabels()
	if words == nil {
		return nil, errors.New("semspace: the model was built from text, so the new columns need words for labels")
	}
	met := make([]candidate, words.Len())
	for j := range met {
		met[j].word = words.Label(j)
	}
	_, columns, values := counts.Raw()
	for k, j := range columns {
		if v := values[k]; v < 0 || v > math.MaxUint32 || v != math.Trunc(v) {
			return nil, fmt.Errorf("semspace: the model was built from text, so it takes counts, but %q has a value of %v", met[j].word, v)
		}
		met[j].count, met[j].documents = met[j].count+int64(values[k]), met[j].documents+1
	}
	return slices.DeleteFunc(met, func(c candidate) bool { return c.count == 0 }), nil
}

// growLexicon adds the tallies, and admits the candidates that pass the limits
// among so many documents, the most frequent first.
func (m *Model) growLexicon(met []candidate, documents int) (err error) {
	frequencies, waiting := slices.Clone(m.lexicon.Frequencies), slices.Clone(m.candidates)
	places := make(map[string]int, len(waiting))
	for i, c := range waiting {
		places[c.word] = i
	}
	for _, c := range met {
		if i, ok := m.lexicon.Terms.Index(c.word); ok {
			frequencies[i] += c.count
		} else if i, ok := places[c.word]; ok {
			waiting[i].count, waiting[i].documents = waiting[i].count+c.count, waiting[i].documents+c.documents
		} else if _, barred := m.lexicon.Common.Index(c.word); !barred {
			waiting = append(waiting, c)
		}
	}
	slices.SortFunc(waiting, func(a, b candidate) int { return cmp.Or(cmp.Compare(b.count, a.count), cmp.Compare(a.word, b.word)) })
	o, terms := m.counting, m.lexicon.Terms.Labels()
	listed := len(o.Targets)+len(o.Features) > 0 // then only listed words are counted, and they are exempt
	full := func() bool { return !listed && o.MaxTerms > 0 && len(terms) >= o.MaxTerms }
	m.candidates = nil
	for _, c := range waiting {
		switch {
		case full(): // for good, so the tallies are of no more use
		case listed || c.passes(o, documents):
			terms, frequencies = append(terms, c.word), append(frequencies, c.count)
		default:
			m.candidates = append(m.candidates, c)
		}
	}
	m.lexicon.Frequencies = frequencies
	m.lexicon.Terms, err = dsm.NewVocab(terms)
	return err
}

func (c candidate) passes(o corpus.Options, documents int) bool {
	return c.count >= int64(o.MinCount) && c.documents >= int64(o.MinDocs) && (o.MaxCount == 0 || c.count <= int64(o.MaxCount)) &&
		(o.MaxDocShare == 0 || float64(c.documents)/float64(documents) <= o.MaxDocShare)
}

// recordOutsiders adds what an update must know of words outside the lexicon.
func (m *Model) recordOutsiders(r *dsm.Record) (err error) {
	if r.Vocabs["common_terms"] = m.lexicon.Common; m.candidates == nil {
		return nil
	}
	var words []string
	var tallies []int64
	for _, c := range m.candidates {
		words, tallies = append(words, c.word), append(tallies, c.count, c.documents)
	}
	r.Arrays["candidate_tallies"] = dsm.NewArray(tallies, len(words), 2)
	r.Vocabs["candidates"], err = dsm.NewVocab(words)
	return err
}

func (m *Model) decodeOutsiders(r *dsm.Record) error {
	words := r.Vocabs["candidates"]
	if m.lexicon.Common = r.Vocabs["common_terms"]; words == nil {
		return nil
	}
	tallies, err := dsm.ArrayOf[int64](r, "candidate_tallies", words.Len(), 2)
	for i := range len(tallies) / 2 {
		m.candidates = append(m.candidates, candidate{words.Label(i), tallies[2*i], tallies[2*i+1]})
	}
	return err
}
