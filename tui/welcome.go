package tui

import (
	"errors"

	"candor/internal/safetext"
	"candor/store"
)

// welcome stands in while there is no store.
type welcome struct {
	plain
	app *app
}

func newWelcome(a *app) *welcome { return &welcome{app: a} }

func (w *welcome) keys() []binding {
	return []binding{on("I i", "import a file or a folder", w.app.askImport).footer("import"), on("q", "quit", w.app.quit).footer("quit")}
}

// prepare moves on as soon as an import has made the store.
func (w *welcome) prepare() {
	if a := w.app; !a.chore.running() {
		if err := a.openStore(); err == nil {
			a.front().prepare()
		} else if !errors.Is(err, store.ErrNoStore) {
			a.complain(err)
		}
	}
}

func (w *welcome) draw(width, _ int) []string {
	strong := w.app.theme.strong.of
	return safetext.Wrap("\n There is no store at "+safetext.Line(w.app.StorePath)+" yet. To start:\n\n"+
		"   "+strong("candor demo")+"           try it on a synthetic study\n"+
		"   "+strong("candor import PATH")+"    import your own records, then run candor again\n"+
		"   "+strong("candor --store FILE")+"   open a store that is somewhere else\n\n"+
		" Or press i to import a file or a folder from here.", width)
}
