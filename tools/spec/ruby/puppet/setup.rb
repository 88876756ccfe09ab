# The settings of rspec-puppet, and which groups get which helpers.

module ::RSpec::Puppet
  ::RSpec.configure do |configuration|
    {
      environmentpath: '/dev/null', module_path: nil, manifest: nil, config: nil, confdir: '/dev/null',
      hiera_config: '/dev/null', basemodulepath: '/dev/null', vendormoduledir: '/dev/null',
      default_facts: {}, default_node_params: {}, default_trusted_facts: {}, default_trusted_external_data: {},
      facter_implementation: :facter, stringify_facts: true, strict_variables: false, setup_fixtures: true,
      derive_node_facts_from_nodename: true, enable_pathname_stubbing: false, platform: :posix,
      disable_module_hiera: false, fixture_hiera_configs: {}, use_fixture_spec_hiera: false, fallback_to_default_hiera: true
    }.each { |name, default| configuration.add_setting(name, default: default) }

    # Suites that are older than Puppet 4 still set these.
    %i[manifest_dir template_dir parser trusted_node_data].each { |name| configuration.define_singleton_method("#{name}=") { |_| nil } }

    # A group is of the kind that its metadata names, or else that of its folder.
    {
      ClassExampleGroup => %i[class classes], DefineExampleGroup => %i[define defines], HostExampleGroup => %i[host hosts],
      FunctionExampleGroup => %i[puppet_function functions], TypeAliasExampleGroup => %i[type_alias type_aliases],
      TypeExampleGroup => %i[type types]
    }.each do |helpers, (kind, folder)|
      configuration.include(helpers, file_path: ->(path, metadata) { metadata[:type] ? metadata[:type].to_s == kind.to_s : path.include?("spec/#{folder}") })
    end

    configuration.before { setup_puppet if is_a?(Support) }
  end
end
