# pre-commit cannot build one crate of a Cargo workspace, so the hooks use the installed binary.
- id: bunraku-check
  name: bunraku check
  description: Parses and validates Puppet manifests, templates and Hiera data
  entry: bunraku check
  language: system
  files: &checked '\.(pp|epp|erb)$|(^|/)hiera\.yaml$|(^|/)(data|hieradata)/.*\.(e?yaml|yml|json)$'
  # What a module serves from files/ is no code. A module of that name is, and so is manifests/files/.
  exclude: &served '(?x) ^( (modules|site|site-modules)/[^/]+/ | (?!(modules|site|site-modules|manifests|functions|types|plans|templates|data|hieradata)/)[^/]+/ )* files/'
  require_serial: true
- id: bunraku-lint
  name: bunraku lint
  description: Checks the style, the names and the legacy facts of Puppet code
  entry: bunraku lint --fail-on-warnings
  language: system
  files: *checked
  exclude: *served
  require_serial: true
- id: bunraku-fmt
  name: bunraku fmt
  description: Lays out Puppet manifests as the style guide does
  entry: bunraku fmt
  language: system
  files: '\.pp$'
  exclude: *served
  require_serial: true
