package lint

import "strings"

var buildFailed = Rule{
	Name: "build-failed", Severity: Error, onRun: findBrokenBuilds,
	Summary: "A file or build that holds a check, leads to one, or is judged by one is broken",
}

func findBrokenBuilds(r *run) []Finding {
	var findings []Finding
	for _, broken := range r.walked.Broken {
		f := Finding{
			Range: point(broken.At), Owner: Ref(broken.Owner), Cluster: broken.Cluster, About: broken.Cause, Affects: broken.Affects,
			Summary: "the build fails: " + broken.Cause,
			Detail:  "The checks in it were read as written, without patches.",
			Impact:  "Flux applies nothing from a build that fails.",
			Fix:     "mend the file or the reference",
		}
		if broken.Owner.Name != "" {
			f.Impact = broken.Owner.String() + " fails, and applies nothing."
		}
		if strings.Contains(broken.Cause, " limit of ") {
			f.Summary, f.Detail, f.Impact = "this cannot be analysed: "+broken.Cause, "The limit is flux-health's own; Flux may accept it.", ""
			f.Fix = "split it up, or list the path under ignore in .flux-health.yaml"
		}
		findings = append(findings, f)
	}
	return findings
}
