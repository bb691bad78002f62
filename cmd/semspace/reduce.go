package main

import (
	"context"
	"fmt"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/svd"
)

type reduceCmd struct {
	In     string      `arg:"" help:"A matrix, or - for standard input."`
	Reduce reduceFlags `embed:"" group:"Reducing"`
	Weight weightFlags `embed:""`
	Read   readFlags   `embed:"" group:"Reading a matrix"`
	Out    outputFlags `embed:""`
}

func (cmd *reduceCmd) Run(ctx context.Context, c *console) error {
	steps, err := cmd.Weight.pipeline(ctx)
	if err != nil {
		return err
	}
	out, err := cmd.Out.prepare(c, cmd.Read.inputs(append(cmd.Reduce.inputs(), cmd.In)...))
	if err != nil {
		return err
	}
	steps, reduction, err := cmd.Reduce.after(ctx, c, steps, nil)
	if err != nil {
		return err
	}
	a, err := cmd.Read.read(ctx, c, cmd.In)
	if err != nil {
		return err
	}
	if err := out.checkLabels(ctx, a.RowLabels() != nil, false); err != nil {
		return err
	}
	model, err := append(steps, reduction).Fit(ctx, a)
	if err != nil {
		return err
	}
	cmd.Reduce.reportAccuracy(c, model)
	return out.writeModel(ctx, model)
}

// reportAccuracy tells how far a method got that promises no tolerance.
func (f reduceFlags) reportAccuracy(c *console, model dsm.Model) {
	f.reportLoss(c, model)
	if factors, ok := dsm.Step[*svd.Model](model); ok && f.Method == "rsvd" && !c.quiet {
		c.warn("%s", residualText(largestResidual(factors)))
	}
}

// largestResidual is relative to each singular value that is more than rounding error.
func largestResidual(m *svd.Model) (largest float64) {
	values := m.Values()
	for i, residual := range m.Residuals() {
		if values[i] > 1e-10*values[0] {
			largest = max(largest, residual/values[i])
		}
	}
	return largest
}

func residualText(residual float64) string {
	return fmt.Sprintf("each residual is at most %.2g times its singular value", residual)
}
