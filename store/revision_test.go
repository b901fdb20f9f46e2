package store_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"candor/internal/fixture"
	"candor/sessions"
	"candor/store"
)

// noise is text that no compressor changes, so that it can be found in the file.
func noise(random *rand.Rand, size int) string {
	text := make([]byte, size)
	for i := range text {
		text[i] = byte('0' + random.IntN(75))
	}
	return string(text)
}

func addRevision(t *testing.T, st *store.Store, s *sessions.Session, raw ...[]byte) {
	t.Helper()
	fixture.Check(t, st.Update(func(tx *store.Tx) error {
		l, err := tx.Mention(s.ID)
		if err != nil {
			return err
		}
		return tx.AddRevision(l, s, store.Revision{}, raw...)
	}))
}

func TestEveryFieldOfASessionIsStored(t *testing.T) {
	// Reflection fills it in, so that a new field can't be forgotten.
	var fill func(v reflect.Value)
	n := 0
	fill = func(v reflect.Value) {
		n++
		switch {
		case v.Type() == reflect.TypeFor[time.Time]():
			v.Set(reflect.ValueOf(time.Unix(int64(n), 5).UTC()))
		case v.Kind() == reflect.String:
			v.SetString(fmt.Sprint("text\x00", n))
		case v.Kind() == reflect.Bool:
			v.SetBool(true)
		case v.Kind() == reflect.Int:
			v.SetInt(int64(n))
		case v.Kind() == reflect.Slice:
			v.Set(reflect.MakeSlice(v.Type(), 2, 2))
			fill(v.Index(0))
			fill(v.Index(1))
		default:
			for i := range v.NumField() {
				fill(v.Field(i))
			}
		}
	}
	var want sessions.Session
	fill(reflect.ValueOf(&want).Elem())
	st := fixture.Store(t)
	addRevision(t, st, &want)
	fixture.Check(t, st.View(func(tx *store.Tx) error {
		l, err := tx.Lookup(want.ID)
		fixture.Check(t, err)
		got, err := tx.Version(l, 1)
		if !reflect.DeepEqual(got, &want) {
			t.Errorf("got %+v", got)
		}
		return err
	}))
}

func TestEveryRevisionReadsBackWhateverChanged(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	st := fixture.Store(t)
	texts := []string{noise(random, 9000)}
	for range 60 {
		old := texts[len(texts)-1]
		from := []int{0, len(old), random.IntN(len(old))}[random.IntN(3)]
		to := min(len(old), from+random.IntN(3)*700)
		texts = append(texts, old[:from]+noise(random, 1+random.IntN(2)*3000)+old[to:])
	}
	for _, text := range texts {
		addRevision(t, st, &sessions.Session{ID: "s", Messages: []sessions.Message{{Role: sessions.User, Text: text}}}, []byte(text), []byte(text[1:]))
	}
	_, err := st.Backup(t.Context(), st.Path()+".copy")
	fixture.Check(t, err)
	backup, err := store.Open(st.Path() + ".copy")
	fixture.Check(t, err)
	fixture.Check(t, backup.View(func(tx *store.Tx) error {
		l, err := tx.Lookup("s")
		for i := 0; err == nil && i < len(texts); i++ {
			s, textErr := tx.Version(l, i+1)
			raw, rawErr := tx.RawFiles(l, i+1)
			if err = errors.Join(textErr, rawErr); err == nil && (s.Messages[0].Text != texts[i] || string(raw[0]) != texts[i] || string(raw[1]) != texts[i][1:]) {
				t.Fatalf("revision %d differs", i+1)
			}
		}
		return err
	}))
}

func TestALogThatGrowsIsStoredOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	st := fixture.Store(t)
	s, raw := &sessions.Session{ID: "s"}, ""
	for range 50 {
		step := noise(random, 20_000)
		raw += step
		s.Messages = append(s.Messages, sessions.Message{Role: sessions.User, Text: step})
		addRevision(t, st, s, []byte(raw))
	}
	if size := len(fixture.Read(t, st.Path())); size > 4*len(raw) {
		t.Errorf("a log of %d bytes takes %d", len(raw), size)
	}
}

func TestRemoveLeavesNoText(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	st := fixture.Store(t)
	var secrets []string
	for i := range 6 {
		secrets = append(secrets, noise(random, 60))
		text := secrets[i] + noise(random, 40_000*(i%3)) // the longest have blocks of their own
		addRevision(t, st, &sessions.Session{ID: fmt.Sprint("s", i), Messages: []sessions.Message{{Role: sessions.User, Text: text}}}, []byte(text))
	}
	fixture.Check(t, st.Remove(t.Context(), []uint64{1, 2, 3, 5}))
	file := fixture.Read(t, st.Path())
	for i, secret := range secrets {
		if kept := i == 3 || i == 5; strings.Contains(file, secret) != kept {
			t.Errorf("session %d: its text should be in the file: %v", i+1, kept)
		}
	}
	if r := sound(t, st); r.Sessions != 2 {
		t.Errorf("%+v", r)
	}
}
