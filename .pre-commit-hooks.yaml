# pre-commit cannot build one crate of a Cargo workspace, so the hook uses the installed binary.
- id: bunraku-check
  name: bunraku check
  description: Parses and validates Puppet manifests, templates and Hiera data
  entry: bunraku check
  language: system
  files: '\.(pp|epp|erb)$|(^|/)hiera\.yaml$|(^|/)(data|hieradata)/.*\.(e?yaml|yml|json)$'
  exclude: '(^|/)files/'
  require_serial: true
