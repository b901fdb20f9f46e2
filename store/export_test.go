package store

// SetFormat makes a store claim another format, as a later version would write.
func SetFormat(s *Store, format int) error {
	return s.Update(func(tx *Tx) error { return tx.putJSON(metaBucket, formatKey, format) })
}
