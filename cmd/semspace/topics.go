package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/semspace/semspace"
	"github.com/semspace/semspace/chart"
	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/corpus"
	"github.com/semspace/semspace/dsm/format"
	"github.com/semspace/semspace/eval"
	"github.com/semspace/semspace/lda"
	"github.com/semspace/semspace/topics"
)

type topicsCmd struct {
	Model     string      `arg:"" help:"A .npz from build or reduce, or - for standard input."`
	In        []string    `arg:"" optional:"" help:"Documents on which to score coherence and, for LDA, perplexity: text, for a model from build, or else one matrix."`
	Terms     positiveInt `short:"n" default:"10" placeholder:"N" help:"The terms to list for each topic (default 10)."`
	Documents positiveInt `default:"3" placeholder:"N" help:"The documents to list for each topic (default 3)."`
	Lift      float64     `placeholder:"X" help:"From 0 to 1: favour terms that other topics lack. 0.4 pushes common words down."`
	Plot      string      `placeholder:"FILE" help:"Also draw the topics, as .svg or .png."`
	Font      string      `placeholder:"FILE" help:"A TrueType or OpenType font for a PNG, if the terms are not Latin, Greek or Cyrillic."`
	Source    sourceFlags `embed:"" group:"Reading text"`
	Read      readFlags   `embed:"" group:"Reading a matrix"`
}

// A topicReport is the result of the command. The scores are there only if it was given documents.
type topicReport struct {
	Topics     []scoredTopic   `json:"topics"`
	Coherence  *eval.Coherence `json:"coherence,omitempty"`
	Perplexity float64         `json:"perplexity,omitempty"`
}

type scoredTopic struct {
	topics.Topic
	Coherence *eval.Coherence `json:"coherence,omitempty"`
}

func (cmd *topicsCmd) Run(ctx context.Context, c *console) error {
	style, err := cmd.check(c)
	if err != nil {
		return err
	}
	model, err := c.readModel(ctx, cmd.Model)
	if err != nil {
		return err
	}
	list, err := topics.List(ctx, model, topics.Options{Terms: int(cmd.Terms), Documents: int(cmd.Documents), Lift: cmd.Lift})
	if err != nil {
		return err
	}
	var report topicReport
	for _, topic := range list {
		report.Topics = append(report.Topics, scoredTopic{Topic: topic})
	}
	if len(cmd.In) > 0 {
		if err := cmd.score(ctx, c, model, list, &report); err != nil {
			return err
		}
	}
	if err := report.print(c); err != nil || cmd.Plot == "" {
		return err
	}
	return chart.Save(ctx, cmd.Plot, chart.Topics{Style: style, Topics: list})
}

func (cmd *topicsCmd) check(c *console) (style chart.Style, err error) {
	if !(cmd.Lift >= 0 && cmd.Lift <= 1) {
		return style, usagef("--lift is %v, but must be from 0 to 1", cmd.Lift)
	}
	if cmd.Plot != "" {
		err = c.checkPicture(cmd.Plot, append(cmd.Read.inputs(cmd.In...), cmd.Model, cmd.Font))
	}
	picture, _ := chart.FormatOf(cmd.Plot)
	if err = cmp.Or(err, checkScope("no --plot to a PNG", scoped{"--font", cmd.Font != "", picture == chart.PNG})); err == nil && cmd.Font != "" {
		style.Font, err = os.ReadFile(cmd.Font)
	}
	return style, err
}

func (cmd *topicsCmd) score(ctx context.Context, c *console, model *semspace.Model, list []topics.Topic, report *topicReport) error {
	docs, err := cmd.readDocuments(ctx, c, model)
	if err != nil {
		return err
	}
	coherence, err := eval.DocumentCoherence(ctx, topics.Words(list), docs)
	if errors.Is(err, eval.ErrUndefined) {
		return fmt.Errorf("%w; rows must be documents and columns terms, here and in the model", err)
	} else if err != nil {
		return err
	}
	if missing := coherence.Missing; len(missing) > 0 {
		c.warn("coherence leaves out %d terms that are in none of the documents, such as %q", len(missing), missing[0])
	}
	report.Coherence = &coherence.Coherence
	for k := range coherence.Topics {
		if scores := &coherence.Topics[k]; scores.Pairs > 0 {
			report.Topics[k].Coherence = scores
		}
	}
	// Perplexity is about counts of words in documents, which a weighting or a window would not leave.
	counting, ofText := model.Counting()
	if m, ok := model.Steps()[0].(*lda.Model); ok && (!ofText || counting.Kind == corpus.DocumentTerm) {
		report.Perplexity, err = m.Perplexity(ctx, docs)
	}
	return err
}

// readDocuments returns a matrix as it is, and counts all the terms of a text as the model spells them.
func (cmd *topicsCmd) readDocuments(ctx context.Context, c *console, model *semspace.Model) (dsm.Vectors, error) {
	o, ofText := model.Counting()
	if cmd.Source.Format == "" && (!ofText || cmd.Read != readFlags{Encoding: cmd.Read.Encoding} || format.FromName(cmd.In[0]) != "") {
		if len(cmd.In) > 1 {
			return nil, usagef("only one matrix can be scored at a time, not %d", len(cmd.In))
		}
		docs, err := cmd.Read.read(ctx, c, cmd.In[0])
		if err != nil && !ofText && format.FromName(cmd.In[0]) == "" {
			err = fmt.Errorf("%w (this model takes a matrix; for text, add --format text)", err)
		}
		return docs, err
	}
	sources, err := cmd.Source.sources(ctx, c, cmd.In, cmd.Read.Encoding)
	if err != nil {
		return nil, err
	}
	counts, err := corpus.Count(ctx, corpus.Options{
		Kind: corpus.DocumentTerm, Unit: cmp.Or(cmd.Source.Unit, o.Unit),
		Tokenizer: o.Tokenizer, Phrases: o.Phrases, Lemma: o.Lemma, TagSuffix: o.TagSuffix, Tags: o.Tags,
	}, sources...)
	if err != nil {
		return nil, err
	}
	c.warnOfSkipped(counts.Skipped)
	return counts.Matrix, nil
}

func (r topicReport) print(c *console) error {
	if c.json {
		return c.printJSON(r)
	}
	c.clearProgress()
	out := c.newListing()
	scores := func(s *eval.Coherence) string { return fmt.Sprintf("NPMI %.3f, UMass %.3f", s.NPMI, s.UMass) }
	line := func(name string, entries []topics.Entry) {
		var parts []string
		for _, e := range entries {
			parts = append(parts, fmt.Sprintf("%s (%.2g)", out.oneField.Replace(e.Label), e.Weight))
		}
		if parts != nil {
			out.write(fmt.Appendf(nil, "  %-12s%s\n", name, strings.Join(parts, ", ")))
		}
	}
	for _, topic := range r.Topics {
		head := fmt.Sprintf("topic %d: %.1f%%", topic.Number, 100*topic.Share)
		if topic.Coherence != nil {
			head += ", " + scores(topic.Coherence)
		}
		out.write([]byte(head + "\n"))
		line("terms", topic.Terms)
		line("documents", topic.Documents)
		line("− terms", topic.Opposite.Terms)
		line("− documents", topic.Opposite.Documents)
	}
	if r.Coherence != nil {
		out.write([]byte("mean: " + scores(r.Coherence) + "\n"))
	}
	if r.Perplexity > 0 {
		out.write(fmt.Appendf(nil, "perplexity: %.5g\n", r.Perplexity))
	}
	return out.close()
}
