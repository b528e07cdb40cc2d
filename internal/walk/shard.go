package walk

import (
	"slices"

	"github.com/fluxhealth/flux-health/internal/yamldoc"
)

// kustomize compares each object that it adds with all that it has, so one large build takes quadratic time.
// Where nothing relates objects to each other, several small runs give the same objects, and can run at once.
const (
	shardWeight    = 40
	maxShardWeight = 5_000
	maxBuildWeight = 100_000
)

// shard is a part of a build: some folders keep only some resources, and at most one file only some documents.
type shard struct {
	resources map[*folder][]include
	documents map[*file][][]byte
	weight    int
}

func (f *folder) shards() []shard {
	if f.linked {
		return []shard{{weight: f.weight}}
	}
	return f.split()
}

func (f *folder) split() []shard {
	if f.weight <= shardWeight || !f.separable() {
		return []shard{{resources: map[*folder][]include{}, weight: f.weight}}
	}
	var shards []shard
	open := -1
	for _, resource := range f.resources {
		if resource.weight() > shardWeight {
			for _, part := range resource.split() {
				part.resources[f] = []include{resource}
				shards = append(shards, part)
			}
			continue
		}
		if open < 0 || shards[open].weight+resource.weight() > shardWeight {
			shards, open = append(shards, shard{resources: map[*folder][]include{}}), len(shards)
		}
		shards[open].resources[f] = append(shards[open].resources[f], resource)
		shards[open].weight += resource.weight()
	}
	return shards
}

func (i include) split() []shard {
	if i.folder != nil {
		return i.folder.split()
	}
	var shards []shard
	for documents := range slices.Chunk(yamldoc.Split(i.file.content()), shardWeight) {
		shards = append(shards, shard{
			resources: map[*folder][]include{}, documents: map[*file][][]byte{i.file: documents}, weight: len(documents),
		})
	}
	return shards
}

// separable reports that the folder's resources can be built apart. Its components then run in every shard.
func (f *folder) separable() bool {
	separable := len(f.resources) > 0 && worksObjectByObject(&f.spec)
	for _, component := range f.components {
		component.folder.each(func(below *folder) { separable = separable && worksObjectByObject(&below.spec) })
	}
	return separable
}

// repeated lists the files whose objects come out of more than one shard: those of the components above a cut.
func repeated(shards []shard) map[*file]bool {
	files, seen := map[*file]bool{}, map[*folder]bool{}
	for _, part := range shards {
		for f := range part.resources {
			for _, component := range f.components {
				if component.folder != nil && !seen[component.folder] {
					seen[component.folder] = true
					for _, manifest := range component.folder.manifests() {
						files[manifest] = true
					}
				}
			}
		}
	}
	return files
}
