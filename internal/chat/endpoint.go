// Package chat calls OpenAI-compatible chat completion servers: it decides
// where a model lives and which key may go there, retries what is worth
// retrying, and tells a reply from a failure.
package chat

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"
)

// The variables that say where a model with no provider lives, and its key.
const (
	BaseURLEnv = "CANDOR_BASE_URL"
	KeyEnv     = "CANDOR_API_KEY"
)

type provider struct {
	name, base, keyEnv string
	hosted             bool // it is somebody's service, and needs its key
}

var providers = []provider{
	{"openai", "https://api.openai.com/v1", "OPENAI_API_KEY", true},
	{"anthropic", "https://api.anthropic.com/v1", "ANTHROPIC_API_KEY", true},
	{"openrouter", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY", true},
	{"vercel", "https://ai-gateway.vercel.sh/v1", "AI_GATEWAY_API_KEY", true},
	{"ollama", "http://localhost:11434/v1", "", false},
	{"llamacpp", "http://localhost:9931/v1", "LLAMA_API_KEY", false},
	{"vllm", "http://localhost:8000/v1", "VLLM_API_KEY", false},
}

// Providers lists the names that may stand before a model's.
func Providers() string {
	var names []string
	for _, p := range providers {
		names = append(names, p.name)
	}
	return strings.Join(names, ", ")
}

// IsProviderKey reports whether a variable holds the key of a hosted provider.
func IsProviderKey(variable string) bool {
	return slices.ContainsFunc(providers, func(p provider) bool { return p.hosted && strings.EqualFold(p.keyEnv, variable) })
}

// split parts PROVIDER:MODEL. Any other colon is the model's, as in qwen3:32b.
func split(spec string) (provider, string) {
	spec = strings.TrimSpace(spec)
	if name, model, ok := strings.Cut(spec, ":"); ok {
		for _, p := range providers {
			if strings.EqualFold(p.name, strings.ReplaceAll(name, ".", "")) {
				return p, model
			}
		}
	}
	return provider{}, spec
}

// ModelName is a model's name without its provider.
func ModelName(spec string) string {
	_, model := split(spec)
	return model
}

// HasProvider reports whether a model's name says where it lives.
func HasProvider(spec string) bool {
	p, _ := split(spec)
	return p.name != ""
}

// A Place is what the user said, beside a model's name, about where it lives.
type Place struct {
	BaseURL string // overrides the model's provider
	KeyEnv  string // the variable that holds the key
	DryRun  bool   // nothing will be sent, so the server may be left unsaid
}

// An Endpoint is a model, its server, and the key that may go there.
type Endpoint struct {
	Model  string
	KeyEnv string // where the key comes from, if from anywhere

	base      *url.URL // nil in a dry run that names no server
	provider  provider // zero for a server that is none of theirs
	key       string
	needsKey  bool
	unsettled error // why it is not clear which server the user means
}

// Resolve finds where a model lives. It never guesses, and it dials nothing.
func Resolve(spec string, at Place, getenv func(string) string) (*Endpoint, error) {
	p, model := split(spec)
	switch {
	case model == "":
		return nil, errors.New("the model has no name")
	case strings.Contains(model, "://"):
		return nil, errors.New("the model's name is a URL; give the server's address with --base-url")
	}
	address := cmp.Or(at.BaseURL, p.base, getenv(BaseURLEnv))
	if address == "" {
		err := fmt.Errorf("nothing says where the model %s lives: write PROVIDER:%s (%s), give --base-url, or set %s",
			model, model, Providers(), BaseURLEnv)
		if at.DryRun {
			return &Endpoint{Model: model, unsettled: err}, nil
		}
		return nil, err
	}
	base, err := ParseURL(address)
	if err != nil {
		return nil, fmt.Errorf("the base URL %w", err)
	}
	base.Path, base.RawPath = strings.TrimSuffix(strings.TrimRight(base.Path, "/"), "/chat/completions"), ""
	e := &Endpoint{Model: model, base: base, KeyEnv: KeyEnv}
	for _, known := range providers {
		// Anything may listen on a local port, so only its name makes it a provider.
		if home, _ := url.Parse(known.base); SameOrigin(home, base) && (known.hosted || known == p) {
			e.provider, e.KeyEnv = known, known.keyEnv
		}
	}
	if at.KeyEnv != "" {
		if err := CheckVariable(at.KeyEnv); err != nil {
			return nil, err
		}
		e.KeyEnv = at.KeyEnv
	}
	if e.KeyEnv != "" {
		e.key = bareKey(getenv(e.KeyEnv))
	}
	e.needsKey = e.provider.hosted || at.KeyEnv != ""
	if p.hosted && at.BaseURL == "" {
		e.unsettled = e.diverted(getenv)
	}
	return e, nil
}

// diverted reports that the provider's own clients have been pointed at another
// server. The key is then likely that server's, and the transcripts meant for it.
func (e *Endpoint) diverted(getenv func(string) string) error {
	for _, suffix := range []string{"_BASE_URL", "_API_BASE"} {
		variable := strings.TrimSuffix(e.provider.keyEnv, "_API_KEY") + suffix
		if u, err := ParseURL(getenv(variable)); err == nil && !SameOrigin(u, e.base) {
			return fmt.Errorf(`%s names another server than %s, so say which you mean: --base-url "$%s" --key-env %s, or --base-url %s`,
				variable, e, variable, e.KeyEnv, e)
		}
	}
	return nil
}

// bareKey is a key without what gets pasted along with it.
func bareKey(value string) string {
	return strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(value), "Bearer "))
}

// CheckVariable refuses what is not a variable's name, without repeating it:
// it is most likely the key itself.
func CheckVariable(name string) error {
	odd := func(r rune) bool { return r != '_' && !unicode.IsUpper(r) && !unicode.IsDigit(r) }
	if strings.ContainsFunc(name, odd) {
		return errors.New("give the name of the variable that holds the key, in capitals, such as MY_KEY, and not the key itself")
	}
	return nil
}

// Ready reports a server that is in doubt, or a key that is missing or can't be sent.
func (e *Endpoint) Ready() error {
	switch {
	case e.unsettled != nil:
		return e.unsettled
	case e.needsKey && e.key == "":
		return fmt.Errorf("%s is not set, and %s needs its key from there", e.KeyEnv, e)
	case strings.ContainsFunc(e.key, unicode.IsControl):
		return fmt.Errorf("%s holds a line break or a control character", e.KeyEnv)
	}
	return nil
}

// OwnsKey reports whether the key's variable is that of the endpoint's provider.
func (e *Endpoint) OwnsKey() bool { return e.KeyEnv == e.provider.keyEnv }

// String is the server's address, less any credentials.
func (e *Endpoint) String() string {
	if e.base == nil {
		return "a server yet to be named"
	}
	return Public(e.base)
}

// ParseURL reads a server's address. Its errors don't repeat it, since it may
// hold a password.
func ParseURL(address string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return nil, errors.New("must be an http:// or https:// address, such as http://localhost:8080/v1")
	}
	return u, nil
}

// Public is a URL without the parts in which credentials are put.
func Public(u *url.URL) string { return u.Scheme + "://" + u.Host + u.Path }

// SameOrigin reports whether two URLs share scheme, host and port.
func SameOrigin(a, b *url.URL) bool { return a.Scheme == b.Scheme && strings.EqualFold(a.Host, b.Host) }
