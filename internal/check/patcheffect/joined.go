package patcheffect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chartkit/chartkit/internal/check/trial"
	"github.com/chartkit/chartkit/internal/finding"
)

// maxDetails is how many further sentences a finding lists.
const maxDetails = 10

// joined collects findings, and makes one of those that have one cause.
type joined []*cause

// cause is the first finding of a cause, with the field that it is about and what the later ones say.
type cause struct {
	finding.Finding
	field   string
	further []string
}

// addLoss joins the losses of a patch that are about one field of several objects, or several fields of one object.
func (all *joined) addLoss(f finding.Finding, field string) {
	for _, c := range *all {
		isLike := c.Cause == f.Cause && c.field == field
		if c.Subject == f.Subject && (isLike || slices.Contains(c.Objects, f.Objects[0])) {
			c.add(f)
			return
		}
	}
	*all = append(*all, &cause{Finding: f, field: field})
}

// addGap joins the gaps that a patch leaves in one file, and those of one image.
func (all *joined) addGap(f finding.Finding) {
	for _, c := range *all {
		isSameImage := c.Cause == ImageNotMoved && f.Cause == ImageNotMoved && c.To == f.To
		if isSameImage || c.Subject == f.Subject && c.File == f.File {
			c.add(f)
			return
		}
	}
	*all = append(*all, &cause{Finding: f})
}

func (c *cause) add(f finding.Finding) {
	if o := f.Objects[0]; trial.IsMadeUpName(o.Name) && o.Kind == c.Objects[0].Kind && f.Message == c.Message {
		return // the same object, under a name that trial values gave it
	}
	if !slices.Contains(c.Objects, f.Objects[0]) {
		c.Objects = append(c.Objects, f.Objects[0])
	}
	if f.Message != c.Message {
		c.further = append(c.further, f.Sentence())
	}
}

func (all *joined) findings() (found []finding.Finding) {
	for _, c := range *all {
		if extra := len(c.further) - maxDetails; extra > 0 {
			c.further = append(c.further[:maxDetails], fmt.Sprintf("and %d more", extra))
		}
		if len(c.further) > 0 {
			c.Detail = strings.Join(c.further, "\n") + "\n"
		}
		found = append(found, c.Finding)
	}
	return found
}
