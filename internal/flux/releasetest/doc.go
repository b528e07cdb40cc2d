// Package releasetest holds the data of package flux to each release's own libraries. The module in probe is built
// once for each Flux minor, which only `make test-releases` asks for.
package releasetest
