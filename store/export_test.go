package store

// SetFormat makes a store claim another format, as a later version would write.
func SetFormat(s *Store, format int) error {
	return s.Update(func(tx *Tx) error { return tx.putJSON(metaBucket, formatKey, format) })
}

// RowVersion is the version of the rows that this program writes.
const RowVersion = rowVersion

// SpoilRow gives a row a model that its session doesn't have, under a sound
// checksum, and has the store claim a version for its rows.
func SpoilRow(s *Store, seq uint64, version int) error {
	return s.Update(func(tx *Tx) error {
		l, err := tx.Log(seq)
		if err == nil {
			l.summary.Model, l.rowChanged, tx.head.RowVersion = "stale", true, version
		}
		return err
	})
}
