package store

import (
	"encoding/json"
	"time"
)

// An Exchange is one call to a model about a session, kept apart from the
// label that it gave so that reading labels stays quick.
type Exchange struct {
	Entry    string          `json:"entry,omitempty"` // the label entry that it led to
	Step     string          `json:"step,omitempty"`  // in a trial, which call this was
	Time     time.Time       `json:"time"`
	Model    string          `json:"model,omitempty"` // the one that really answered
	Request  string          `json:"request"`
	Response string          `json:"response"`
	Usage    json.RawMessage `json:"usage,omitempty"`
}

// AddExchange keeps a call with the session.
func (l *Log) AddExchange(x Exchange) error {
	payload, err := json.Marshal(x)
	if err == nil {
		l.exchanges = append(l.exchanges, payload)
	}
	return err
}

// Exchanges returns the saved calls about a session, oldest first.
func (tx *Tx) Exchanges(l *Log) ([]Exchange, error) {
	list := make([]Exchange, l.links.exchanges)
	for i := range list {
		if err := tx.getJSON(exchangeBucket, key(l.Seq, uint64(i)), &list[i]); err != nil {
			return nil, err
		}
	}
	return list, nil
}
