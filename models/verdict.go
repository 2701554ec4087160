package models

import (
	"fmt"
	"math"

	"github.com/tubular/tubular/geometry/fidelity"
)

// A Verdict sets a model's samples beside rows that it was not trained on. No figure depends on a column's
// unit, each has a standard error, and one that the data cannot support is nil.
type Verdict struct {
	// DetectorAUC is the chance that a classifier ranks one of DetectorRows real rows above a sample: 0.5 at best.
	DetectorAUC      *float64 `json:"detector_auc"`
	DetectorAUCError *float64 `json:"detector_auc_stderr"`
	DetectorRows     int      `json:"detector_rows"`
	// CopyShare is the share of samples that copy a training row, and HeldOutCopyShare that of real rows.
	CopyShare             *float64 `json:"copy_share"`
	CopyShareError        *float64 `json:"copy_share_stderr"`
	HeldOutCopyShare      *float64 `json:"held_out_copy_share"`
	HeldOutCopyShareError *float64 `json:"held_out_copy_share_stderr"`
	// OutsideTube is the share of samples further from the data's shape than its radius.
	OutsideTube      *float64 `json:"outside_tube_share,omitempty"`
	OutsideTubeError *float64 `json:"outside_tube_share_stderr,omitempty"`
}

// A difference of so many standard errors is taken as real.
const significant = 2

// String has a line for the detector, and one for copies and the tube.
func (v Verdict) String() string {
	var lines Lines
	lines.Add("detector\t%s", v.detection())
	outside := ""
	if v.OutsideTube != nil && v.OutsideTubeError != nil {
		outside = fmt.Sprintf("; %s lie outside the tube", percent(*v.OutsideTube, *v.OutsideTubeError))
	}
	lines.Add("copies\t%s%s", v.copying(), outside)
	return lines.String()
}

func (v Verdict) detection() string {
	// Above these, a detector that errs as often on each side is right 2 times in 3, and 5 times in 6.
	const often, easily = 0.73, 0.91
	if v.DetectorAUC == nil || v.DetectorAUCError == nil {
		return fmt.Sprintf("no figure: it needs %d independent real rows, and these %d hold fewer", fidelity.LeastRows, v.DetectorRows)
	}
	auc, finding := *v.DetectorAUC, "can sometimes be told from"
	switch {
	case auc-0.5 <= significant**v.DetectorAUCError:
		finding = "were not told from"
	case auc > easily:
		finding = "are easily told from"
	case auc > often:
		finding = "can often be told from"
	}
	return fmt.Sprintf("AUC %.3f ± %.3f, where 0.5 is ideal: samples %s %d real rows", auc, *v.DetectorAUCError, finding, v.DetectorRows)
}

func (v Verdict) copying() string {
	if v.CopyShare == nil || v.CopyShareError == nil || v.HeldOutCopyShare == nil || v.HeldOutCopyShareError == nil {
		return "not measured: 'tubular evaluate --data TRAINING_FILE' looks for them"
	}
	link := "as do"
	if *v.CopyShare-*v.HeldOutCopyShare > significant*math.Hypot(*v.CopyShareError, *v.HeldOutCopyShareError) {
		link = "which is more than the"
	}
	ours, theirs := percent(*v.CopyShare, *v.CopyShareError), percent(*v.HeldOutCopyShare, *v.HeldOutCopyShareError)
	return fmt.Sprintf("%s of samples lie next to one training row, %s %s of held-out rows", ours, link, theirs)
}

func percent(share, stderr float64) string {
	return fmt.Sprintf("%.1f%% ± %.1f", 100*share, 100*stderr)
}
