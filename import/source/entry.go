package source

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"candor/import/message"
	"candor/internal/labels"
	"candor/sessions"
)

// ErrNoSession is the error of a label that stands alone and names no session.
var ErrNoSession = errors.New("the label names no session")

// ReadBasis sets what an entry rests on, from the text of its keys or columns.
func ReadBasis(e *labels.Entry, fingerprint, evidence, parts, noReasoning string) (err error) {
	if e.Fingerprint, err = sessions.ParseFingerprint(fingerprint); err != nil {
		return err
	}
	if evidence != "" {
		var cited []labels.Evidence
		if json.Unmarshal([]byte(evidence), &cited) == nil {
			e.Evidence = cited
		} else { // a sheet may have a column of prose under this heading
			e.Note = message.Join("\n", e.Note, "Evidence: "+evidence)
		}
	}
	if parts != "" {
		if e.Parts, err = strconv.Atoi(parts); err != nil || e.Parts < 0 {
			return fmt.Errorf("a label's parts is %.40q; it must be a whole number", parts)
		}
	}
	e.NoReasoning = strings.EqualFold(noReasoning, "true")
	return nil
}
