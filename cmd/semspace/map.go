package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"regexp"

	"github.com/semspace/semspace/chart"
	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/atomicfile"
	"github.com/semspace/semspace/svd"
)

type mapCmd struct {
	Vectors   string         `arg:"" help:"A model, vectors or a matrix, or - for standard input."`
	Words     []string       `arg:"" help:"Row labels, or numbers from 0 if there are none; - reads one from each line of standard input."`
	Output    string         `short:"o" required:"" placeholder:"FILE" help:"The .svg or .png file to write, or - for standard output."`
	To        chart.Format   `enum:",svg,png" default:"" placeholder:"FORMAT" help:"svg or png, for standard output (default svg)."`
	Neighbors *uint16        `short:"n" aliases:"neighbours" placeholder:"N" help:"Add N neighbours of each word (default 30 for one word, else 0)."`
	Match     *regexp.Regexp `placeholder:"REGEXP" help:"Add only neighbours whose labels match, as in '_N$'."`
	Layout    string         `enum:"stress,pca" default:"stress" placeholder:"NAME" help:"stress keeps distances; pca shows the first two principal components (default stress)."`
	Title     string         `placeholder:"TEXT" help:"A title above the map."`
	Size      []positiveInt  `sep:"x" placeholder:"WxH" help:"The size in points, as in 800x600. By default it grows with the words."`
	Font      string         `placeholder:"FILE" help:"A TrueType or OpenType font for a PNG, if the labels are not Latin, Greek or Cyrillic."`
	Read      readFlags      `embed:"" group:"Reading a matrix"`
}

func (cmd *mapCmd) Run(ctx context.Context, c *console) error {
	if err := cmd.checkOutput(c); err != nil {
		return err
	}
	style, err := cmd.style()
	if err != nil {
		return err
	}
	words, err := c.expandWords(ctx, cmd.Words, cmd.Read.Encoding)
	if err != nil {
		return err
	}
	var o chart.Words
	if cmd.Neighbors != nil {
		o.Neighbors = int(*cmd.Neighbors)
	} else if len(words) == 1 {
		o.Neighbors = 30
	}
	if cmd.Layout == "pca" {
		o.Layout = svd.PCA{Rank: 2}
	}
	if err := checkScope("no neighbours; add -n", scoped{"--match", cmd.Match != nil, o.Neighbors > 0}); err != nil {
		return err
	}
	return cmd.Read.withVectors(ctx, c, cmd.Vectors, func(v dsm.Vectors) error {
		rows, unknown := findRows(v, words)
		if len(rows) == 0 {
			return unknown
		}
		for _, row := range rows {
			o.Labels = append(o.Labels, v.RowLabels().Label(row))
		}
		if o.Keep, err = matchingRows(cmd.Match, v); err != nil {
			return err
		}
		m, err := o.Map(ctx, v)
		if err != nil {
			return err
		}
		m.Style = style
		return errors.Join(cmd.write(ctx, c, m), unknown)
	})
}

func (cmd *mapCmd) checkOutput(c *console) error {
	named, _ := chart.FormatOf(cmd.Output)
	switch {
	case cmd.Output == stream && c.json:
		return usagef("--json cannot share standard output with the picture")
	case cmd.To != "" && named != "" && cmd.To != named:
		return usagef("--to %s does not fit the name %s", cmd.To, cmd.Output)
	case cmd.Output != stream:
		if err := c.checkPicture(cmd.Output, cmd.Read.inputs(cmd.Vectors, cmd.Font)); err != nil {
			return err
		}
	}
	return checkScope("an SVG, whose viewer chooses the fonts", scoped{"--font", cmd.Font != "", cmp.Or(cmd.To, named) == chart.PNG})
}

// checkPicture fails now if a chart could not be saved at path, or would replace an input.
func (c *console) checkPicture(path string, inputs []string) error {
	if _, err := chart.FormatOf(path); err != nil {
		return usageError{err}
	}
	return cmp.Or(c.checkNotRead(path, inputs, false), atomicfile.Check(path))
}

func (cmd *mapCmd) style() (s chart.Style, err error) {
	s.Title = cmd.Title
	if len(cmd.Size) == 2 {
		s.Width, s.Height = int(cmd.Size[0]), int(cmd.Size[1])
	} else if cmd.Size != nil {
		return s, usagef("--size needs a width and a height, as in 800x600")
	}
	if cmd.Font != "" {
		s.Font, err = os.ReadFile(cmd.Font)
	}
	return s, err
}

func (cmd *mapCmd) write(ctx context.Context, c *console, m chart.Map) error {
	if cmd.Output == stream {
		return chart.Write(ctx, c.results(), m, cmp.Or(cmd.To, chart.SVG))
	}
	if err := chart.Save(ctx, cmd.Output, m); err != nil {
		return err
	}
	if c.json {
		return c.printJSON(struct {
			File   string        `json:"file"`
			Points []chart.Point `json:"points"`
		}{cmd.Output, m.Points})
	}
	if !c.quiet {
		c.warn("wrote %s, %d words", cmd.Output, len(m.Points))
	}
	return nil
}
