package stats

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"testing"
)

type input struct {
	K, N, K1, N1, K2, N2 int
	Both, Neither        int
	FirstOnly            int `json:"first_only"`
	SecondOnly           int `json:"second_only"`
	Sessions             json.RawMessage
	Table                [][]int
	Items                [][]*int
	Labels               []int
	Strata               [][3]int
	HalfWidth            float64 `json:"half_width"`
	Deff, Low, High      float64
	PerPerson            int `json:"per_person"`
}

type object = map[string]any

func TestReferenceValues(t *testing.T) {
	data, err := os.ReadFile("../../../shared/stats/reference.json")
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("the reference values are not beside this checkout")
	}
	var cases []struct {
		Kind     string
		Input    input
		Expected any
	}
	if err = errors.Join(err, json.Unmarshal(data, &cases)); err != nil || len(cases) == 0 {
		t.Fatal(len(cases), err)
	}
	for i, c := range cases {
		match(t, fmt.Sprintf("case %d (%s)", i, c.Kind), decode[any](t, encode(t, compute(t, c.Kind, c.Input))), c.Expected)
	}
}

func compute(t *testing.T, kind string, in input) any {
	q := len(in.Labels)
	var strata []Stratum
	for _, s := range in.Strata {
		strata = append(strata, Stratum{s[0], Count{s[2], s[1]}})
	}
	switch kind {
	case "wilson":
		return Wilson(Count{in.K, in.N})
	case "difference":
		return Difference(Wilson(Count{in.K1, in.N1}), Wilson(Count{in.K2, in.N2}))
	case "fisher":
		return pValue(Fisher(Count{in.K1, in.N1}, Count{in.K2, in.N2}))
	case "mcnemar":
		return pValue(McNemar(Pairs{in.Both, in.FirstOnly, in.SecondOnly, in.Neither}))
	case "clustered":
		var clusters []Count
		for _, s := range decode[[][2]int](t, in.Sessions) {
			clusters = append(clusters, Count{s[0], s[1]})
		}
		return withNEff(Pooled(clusters))
	case "kappa":
		return Agree(fromTable(in.Table), len(in.Table)).Kappa
	case "ac1":
		return Agree(fromTable(in.Table), len(in.Table)).AC1
	case "per_label":
		precision, recall := PerLabel(in.Table)
		var rows []object
		for i := range precision {
			rows = append(rows, object{"precision": precision[i], "recall": recall[i]})
		}
		return rows
	case "alpha":
		sessions, raters := ratings([][][]*int{in.Items}, in.Labels)
		return Alpha(sessions, raters, q)
	case "fleiss":
		sessions, raters := ratings([][][]*int{in.Items}, in.Labels)
		return Fleiss(sessions, raters, q)
	case "alpha_interval":
		sessions, raters := ratings(decode[[][][]*int](t, in.Sessions), in.Labels)
		return Alpha(sessions, raters, q)
	case "agreement":
		sessions, _ := ratings(decode[[][][]*int](t, in.Sessions), in.Labels)
		a := Agree(sessions, q)
		return object{
			"sessions": a.Sessions, "n": a.N, "agree": a.Agree, "percent": withNEff(a.Percent),
			"kappa": a.Kappa, "ac1": a.AC1, "alpha": a.Alpha, "confusion": a.Confusion,
		}
	case "corrected":
		return withNEff(Corrected(strata))
	case "plan_rate":
		value, cautious := PlanRate(Count{in.K, in.N}, in.HalfWidth, in.Deff)
		return object{"value": value, "cautious": cautious}
	case "plan_agreement":
		return planned(PlanAgreement(decode[int](t, in.Sessions), Figure{Low: in.Low, High: in.High}, in.HalfWidth))
	case "plan_corrected":
		return planned(PlanCorrected(strata, in.HalfWidth))
	case "budget":
		flags, once := Budget(Wilson(Count{in.K, in.N}), decode[int](t, in.Sessions), in.PerPerson)
		return object{"false_flags": flags, "at_least_once": once}
	}
	t.Fatalf("unknown kind %q", kind)
	return nil
}

func withNEff(f Figure) any {
	return struct {
		FigureJSON
		NEff float64 `json:"n_eff"`
	}{f.JSON(), f.NEff}
}

func pValue(p float64, ok bool) Figure {
	if !ok {
		return Undefined(NoData)
	}
	return Figure{Value: p}
}

func planned(n int, reason string) Figure { return Figure{Value: float64(n), Reason: reason} }

func fromTable(table [][]int) (sessions []Ratings) {
	for a, row := range table {
		for b, n := range row {
			for range n {
				sessions = append(sessions, Ratings{a, b})
			}
		}
	}
	return sessions
}

func ratings(in [][][]*int, labels []int) (sessions []Ratings, raters int) {
	number := map[int]int{}
	for i, label := range labels {
		number[label] = i
	}
	for _, items := range in {
		var s Ratings
		for _, item := range items {
			raters = len(item)
			for _, label := range item {
				if label == nil {
					s = append(s, Missing)
				} else {
					s = append(s, number[*label])
				}
			}
		}
		sessions = append(sessions, s)
	}
	return sessions, raters
}

func encode(t *testing.T, v any) []byte {
	data, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func decode[T any](t *testing.T, data []byte) (v T) {
	if err := json.Unmarshal(data, &v); err != nil {
		t.Fatal(err)
	}
	return v
}

// match checks everything that want holds; got may hold more keys.
func match(t *testing.T, path string, got, want any) {
	switch want := want.(type) {
	case object:
		for key, value := range want {
			match(t, path+"."+key, got.(object)[key], value)
		}
	case []any:
		if len(got.([]any)) != len(want) {
			t.Fatalf("%s: got %v, want %v", path, got, want)
		}
		for i := range want {
			match(t, fmt.Sprint(path, ".", i), got.([]any)[i], want[i])
		}
	case float64:
		if x, ok := got.(float64); !ok || math.Abs(x-want) > 1e-9*max(1, math.Abs(want)) {
			t.Errorf("%s: got %v, want %v", path, got, want)
		}
	default:
		if got != want {
			t.Errorf("%s: got %v, want %v", path, got, want)
		}
	}
}
