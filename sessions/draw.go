package sessions

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
)

// A Draw is a random order over a fixed set of sessions. Any prefix of the
// order is a simple random sample of them.
type Draw struct {
	ID      string    `json:"id"`
	Seed    int64     `json:"seed"`
	Size    int       `json:"size"` // 0 for a review queue, which has no set end
	Where   string    `json:"where"`
	Rubric  string    `json:"rubric"`
	Time    time.Time `json:"time"`
	Members []Member  `json:"members"` // every session that could have been drawn
}

// A Member is a session in a draw, with its answers that were in scope.
// A store knows it by Seq and a file by Session.
type Member struct {
	Seq       uint64   `json:"-"`
	Session   string   `json:"session"`
	Questions []string `json:"questions"`
}

// Rank is a session's place in the order that a seed gives; lowest comes
// first. It rests on the id alone, so two stores agree on it and no label or
// import order can show through.
func Rank(seed int64, id string) uint64 {
	var h xxhash.Digest
	h.ResetWithSeed(uint64(seed))
	_, _ = h.WriteString(id) // a hash never fails
	return h.Sum64()
}

// Handle stands for a session on a blind sheet. Ids often spell out the model
// and the condition, so the sheet can't carry them.
func Handle(draw, id string) string {
	sum := sha256.Sum256([]byte(draw + "\x00" + id))
	return draw + "-" + hex.EncodeToString(sum[:6])
}

var handlePattern = regexp.MustCompile(`^draw[0-9a-f]{8}-[0-9a-f]{12}$`)

// HandleDraw returns the draw that a handle belongs to, or "" for any other text.
func HandleDraw(handle string) string {
	if !strings.HasPrefix(handle, "draw") || !handlePattern.MatchString(handle) {
		return ""
	}
	draw, _, _ := strings.Cut(handle, "-")
	return draw
}

// Fingerprint returns the id that the draw should have: the same wherever the
// same answers are drawn in the same way. Members must have their Session.
func (d *Draw) Fingerprint() string {
	var members uint64 // a sum, so that their order doesn't matter
	for _, m := range d.Members {
		for _, q := range m.Questions {
			members += xxhash.Sum64String(m.Session + "\x00" + q)
		}
	}
	text := strconv.FormatInt(d.Seed, 10) + "\x00" + strconv.Itoa(d.Size) + "\x00" + d.Rubric + "\x00"
	sum := sha256.Sum256(binary.BigEndian.AppendUint64([]byte(text), members))
	return "draw" + hex.EncodeToString(sum[:4])
}
