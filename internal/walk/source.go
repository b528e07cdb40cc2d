package walk

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

const bootstrapName = "flux-system"

// location is a folder that a Kustomization's path leads to.
type location struct {
	view *view
	// root is the folder at which the source starts.
	root, dir string
	// certain reports that the source is known to be here, so that a missing folder is a fault.
	certain bool
	// guessed reports that only the folder's name says that the source is here.
	guessed bool
}

// locate finds a path of a source. It reports false for a source that is not this repository.
func (c *cluster) locate(u *unit, source Ref, inSource string) (location, bool) {
	if given, ok := c.givenSource(source); ok {
		given.dir, given.certain = path.Join(given.root, inSource), true
		return given, true
	}
	definition := c.definitionOf(source)
	here := location{view: c.viewFor(definition), root: ".", dir: inSource}
	// The Flux Operator names the source after the namespace that it runs in, which only a build may tell.
	isSync := source.Kind == c.sync.Kind && (source.Name == c.sync.Name || definition == nil && source.Name == source.Namespace)
	switch {
	case isSync && c.syncRoot != "":
		here.root, here.dir, here.certain = c.syncRoot, path.Join(c.syncRoot, inSource), true
		return here, true
	case source.Kind == "ExternalArtifact" && definition == nil:
		if found, known, generated := c.locateArtifact(u, source, inSource); generated {
			return found, known
		}
	}
	url := ""
	if definition != nil {
		url = definition.text("spec", "url")
	}
	ours := isSync || source.Name == bootstrapName || c.isOurs(url)
	if !ours && source.Kind == "GitRepository" && url != "" && !isPlaceholder(url) {
		return location{}, false
	}
	root, found := c.rootOf(u, source.Kind, inSource, ours)
	if !found {
		top, _, _ := strings.Cut(inSource, "/")
		here.certain = ours && source.Kind == "GitRepository" && (c.isOurs(url) || c.repo.isDir(top))
		return here, ours && inSource != "."
	}
	here.root, here.dir = root, path.Join(root, inSource)
	// A source that is defined nowhere was made at bootstrap, and is this repository unless another one is.
	here.guessed = !ours && (definition != nil || c.sync.Name != "" || c.usesBootstrapSource())
	return here, true
}

// rootOf finds the folder from which a path leads somewhere: the repository's root, or a folder above the Kustomization.
func (c *cluster) rootOf(u *unit, kind, inSource string, ours bool) (string, bool) {
	var roots []string
	if u.parent != nil && u.parent.object != nil && u.parent.view != nil && u.parent.view.repo == c.repo {
		if above := u.parent.object.sourceRef(); above.Kind == kind && above.Name == u.object.sourceRef().Name {
			roots = []string{u.parent.root}
		}
	}
	if inSource == "." && roots == nil && (!ours || kind != "GitRepository") {
		return "", false // every folder would do
	}
	leadsSomewhere := func(root string) bool {
		_, err := c.repo.resolve(path.Join(root, inSource))
		return err == nil
	}
	if roots = append(roots, "."); !slices.ContainsFunc(roots, leadsSomewhere) {
		if origin := u.object.origin(); origin != nil && origin.repo == c.repo {
			roots = ancestors(origin.path)
		}
	}
	if i := slices.IndexFunc(roots, leadsSomewhere); i >= 0 {
		return roots[i], true
	}
	return "", false
}

func (c *cluster) usesBootstrapSource() bool {
	return slices.ContainsFunc(c.units, func(u *unit) bool { return u.object != nil && u.object.sourceRef().Name == bootstrapName })
}

// givenSource returns what --source says, by NAME, KIND/NAME or NAMESPACE/NAME.
func (w *walker) givenSource(source Ref) (location, bool) {
	for _, name := range []string{source.Namespace + "/" + source.Name, source.Kind + "/" + source.Name, source.Name} {
		if given, ok := w.sources[name]; ok {
			return given, true
		}
	}
	return location{}, false
}

func (c *cluster) definitionOf(source Ref) *object {
	if known, ok := c.definitions[source]; ok {
		return known
	}
	kind := sourceKind(source.Kind)
	definition := c.find(kind, source.Namespace, source.Name)
	if definition != nil {
		c.definitions[source] = definition
		return definition
	}
	for _, written := range c.written(markSource, kind, source.Name) {
		if definition == nil || written.is(source.Namespace, source.Name) && !definition.is(source.Namespace, source.Name) {
			definition = written
		}
	}
	c.definitions[source] = definition
	return definition
}

// viewFor returns the repository as a source with this definition packs it.
func (w *walker) viewFor(definition *object) *view {
	var (
		ignore   string
		includes []string
	)
	if definition != nil && definition.kind.Kind == "GitRepository" {
		ignore = definition.text("spec", "ignore")
		for _, include := range definition.list("spec", "include") {
			to := yamldoc.String(include, "toPath")
			if to == "" {
				to = yamldoc.String(include, "repository", "name")
			}
			includes = append(includes, path.Clean(to))
		}
	}
	key := ignore + "\x00" + strings.Join(includes, "\x00")
	if w.views[key] == nil {
		w.views[key] = newView(w.repo, ignore, includes)
	}
	return w.views[key]
}

var addressNoise = regexp.MustCompile(`^[a-z+]+://|^[^/@]*@|\.git/?$|/$`)

// repositoryName reduces a git or OCI address to what follows its host, as in owner/name.
func repositoryName(url string) string {
	url = addressNoise.ReplaceAllString(addressNoise.ReplaceAllString(strings.ToLower(url), ""), "")
	host, name, _ := strings.Cut(url, "/")
	if _, afterColon, found := strings.Cut(host, ":"); found && strings.Trim(afterColon, "0123456789") != "" {
		return strings.TrimSuffix(afterColon+"/"+name, "/")
	}
	return name
}

// isOurs reports an address of this repository, or of an artifact published under its name.
func (w *walker) isOurs(url string) bool {
	name := repositoryName(url)
	return name != "" && slices.ContainsFunc(w.addresses, func(own string) bool {
		own = repositoryName(own)
		return own == name || own != "" && strings.HasPrefix(url, "oci://") && within(name, own)
	})
}

// locateArtifact follows an ExternalArtifact back through the copy steps of its ArtifactGenerator.
func (c *cluster) locateArtifact(u *unit, artifact Ref, inSource string) (found location, known, generated bool) {
	for _, generator := range slices.Concat(c.objects[kindGenerator], c.written(markSource, kindGenerator, "")) {
		for _, item := range generator.list("spec", "artifacts") {
			if yamldoc.String(item, "name") != artifact.Name {
				continue
			}
			copies := 0
			for _, step := range yamldoc.Items(yamldoc.Get(item, "copy")) {
				alias, from, _ := strings.Cut(strings.TrimPrefix(yamldoc.String(step, "from"), "@"), "/")
				to := path.Clean("./" + strings.TrimPrefix(yamldoc.String(step, "to"), "@artifact"))
				if within(to, inSource) || within(inSource, to) {
					copies++
				}
				from, isTree := strings.CutSuffix(from, "**")
				if !isTree && strings.HasSuffix(from, "/") { // as cp does, a folder lands under its own name
					to, isTree = path.Join(to, path.Base(from)), true
				}
				source := aliasedSource(generator, alias)
				switch {
				case known || !isTree || source.Kind == "ExternalArtifact":
				case within(inSource, to):
					found, known = c.locate(u, source, path.Join(from, strings.TrimPrefix(inSource, strings.TrimSuffix(to, "."))))
				case within(to, inSource): // the path holds only this copy, which Flux's generator finds below it
					found, known = c.locate(u, source, path.Clean(from))
				}
			}
			found.guessed = found.guessed || copies > 1
			found.certain = found.certain && copies == 1
			return found, known, true
		}
	}
	return location{}, false, false
}

func aliasedSource(generator *object, alias string) Ref {
	for _, source := range generator.list("spec", "sources") {
		if yamldoc.String(source, "alias") == alias {
			return Ref{Kind: yamldoc.String(source, "kind"), Namespace: generator.ref().Namespace, Name: yamldoc.String(source, "name")}
		}
	}
	return Ref{Kind: "ExternalArtifact"}
}
