package ingest

import (
	"fmt"

	"candor/internal/report"
)

// String sums the import up in a sentence.
func (r Result) String() string {
	text := fmt.Sprintf("Imported %s and %s", report.Count(r.Sessions, "session"), report.Count(r.Labels, "label"))
	for _, part := range []struct {
		n    int
		text string
	}{
		{r.Joined, report.Count(r.Joined, "follow-up") + " joined"},
		{r.Updated, report.Count(r.Updated, "session") + " updated"},
		{r.Unchanged, report.Count(r.Unchanged, "session") + " unchanged"},
		{r.Rejected, fmt.Sprint(r.Rejected, " rejected")},
		{r.Skipped, report.Count(r.Skipped, "other file") + " skipped"},
		{r.Unmatched, report.Count(r.Unmatched, "label") + " on unknown sessions, kept until their transcripts arrive"},
	} {
		if part.n > 0 {
			text += "; " + part.text
		}
	}
	return text + "."
}
