# pre-commit cannot build one crate of a Cargo workspace, so the hook uses the installed binary.
- id: bunraku-check
  name: bunraku check
  description: Parses and validates Puppet manifests, templates and Hiera data
  entry: bunraku check
  language: system
  files: '\.(pp|epp|erb)$|(^|/)hiera\.yaml$|(^|/)(data|hieradata)/.*\.(e?yaml|yml|json)$'
  # What a module serves from files/ is no code. A module of that name is, and so is manifests/files/.
  exclude: '(?x) ^( (modules|site|site-modules)/[^/]+/ | (?!(modules|site|site-modules|manifests|functions|types|plans|templates|data|hieradata)/)[^/]+/ )* files/'
  require_serial: true
