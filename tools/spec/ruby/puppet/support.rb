# From the `let`s of an example to the compile that it is about.

module ::RSpec::Puppet
  # Puppet code, which goes into a manifest as it is.
  RawString = Struct.new(:inspect)

  class Sensitive < ::Puppet::Pops::Types::PSensitiveType::Sensitive
    def inspect = "Sensitive(#{unwrap.inspect})"
    def ==(other) = other.respond_to?(:unwrap) && (unwrap.is_a?(Regexp) ? unwrap.match?(other.unwrap) : unwrap == other.unwrap)
    def sensitive? = true
    alias to_s inspect
  end

  module Coverage
    extend Partial

    class << self
      def report!(least = nil) = Bunraku.report_coverage((least || 0).to_f)
      def add_filter(type, title) = Bunraku.filter_coverage(type.to_s, title.to_s)
      def add_filter_regex(type, pattern) = Bunraku.filter_coverage(type.to_s, pattern)
      def filters = self
      def <<(reference) = tap { add_filter(*reference.match(/\A(.*?)\[(.*)\]\z/m).captures) }
    end
  end

  # A value as Puppet code.
  def self.literal(value)
    case value
    when Hash then "{ #{value.map { |key, item| "#{literal(key)} => #{literal(item)}" }.join(', ')} }"
    when Array then "[ #{value.map { |item| literal(item) }.join(', ')} ]"
    when :default, :undef then value.to_s
    else (value.is_a?(Symbol) ? value.to_s : value).inspect.gsub('$') { '\\$' }
    end
  end

  # Suites make a new one to have their catalogs compiled again.
  class Cache
    def initialize = Bunraku.forget_catalogs
  end

  module Support
    # Puppet's settings that an example or the configuration can give.
    SETTINGS = %i[confdir config environmentpath hiera_config strict_variables].freeze

    def subject = -> { catalogue }
    def environment = 'rp_env'
    def ref(type, title) = RawString.new("#{type}['#{title}']")
    def sensitive(value) = Sensitive.new(value)
    def class_name = self.class.top_level_description.downcase
    def pre_cond = manifest_part(:pre_condition)
    def post_cond = manifest_part(:post_condition)

    %i[adapter build_catalog facts_hash munge_facts node_params_hash param_str str_from_value trusted_facts_hash with_vardir].each do |name|
      define_method(name) { |*| Native.unsupported("the method `#{name}` of rspec-puppet") }
    end

    def nodename(kind)
      return node if respond_to?(:node)

      %i[class define function].include?(kind) ? ::Puppet[:certname] : class_name
    end

    # Fixes the environment before the suite's own hooks run, and asks for the facts, as they expect.
    def setup_puppet
      configuration = ::RSpec.configuration
      settings = SETTINGS.to_h { |name| [name, given(name) { configuration.send(name) }] }.compact
      Native.unsupported('a `puppet.conf` for a spec') if settings[:config]
      ::Puppet.settings.default_to(settings)
      @__place = [environment.to_s, configuration.module_path, configuration.environmentpath, configuration.manifest]
      given(:node) { nil }
      given(:facts) { nil }
    end

    def load_catalogue(kind, exported = false, test_value: nil)
      request = compile_request(kind, [main_manifest, pre_cond, declaration(kind, test_value), post_cond].compact.join("\n"))
      compiled = Bunraku.compile(request, ::RSpec::Mocks.space.affects_compiles)
      compiled.count_coverage(kind == :host ? nil : class_name, kind == :define ? title.to_s : nil)
      Catalog.new(exported ? compiled.exports : compiled)
    end

    private

    def given(name) = respond_to?(name) ? __send__(name) : yield

    def manifest_part(name)
      code = given(name) { nil }
      code.is_a?(Array) ? code.compact.join("\n") : code
    end

    def fixture_folders(name) = @__place[2].split(':').map { |folder| File.join(folder, 'fixtures', name) }

    def main_manifest
      (@__place[3] ? [@__place[3]] : fixture_folders('manifests')).each do |path|
        return File.read(path) if File.file?(path)
        return Dir[File.join(path, '*.pp')].map { |file| File.read(file) }.join("\n") if File.directory?(path)
      end
      ''
    end

    def declaration(kind, test_value)
      parameters = given(:params) { nil }&.map { |name, value| "#{name} => #{::RSpec::Puppet.literal(value)}" }&.join(', ')
      case kind
      when :class then parameters.nil? || parameters.empty? ? "include #{class_name}" : "class { '#{class_name}': #{parameters} }"
      when :define then "#{class_name} { #{title.is_a?(Array) ? "[#{title.map { |it| quoted(it) }.join(', ')}]" : quoted(title)}: #{parameters} }"
      when :type_alias then "$test = #{::RSpec::Puppet.literal(test_value)}\nassert_type(#{self.class.top_level_description}, $test)"
      end
    end

    def quoted(title) = title.include?("'") ? title.inspect : "'#{title}'"

    def compile_request(kind, code)
      configuration = ::RSpec.configuration
      if configuration.use_fixture_spec_hiera || configuration.disable_module_hiera || configuration.fixture_hiera_configs.any?
        Native.unsupported("another `hiera.yaml` in the place of a module's own")
      end
      {
        code: code, node: nodename(kind), facts: given(:facts) { {} }, default_facts: configuration.default_facts,
        node_gives_facts: respond_to?(:node) && configuration.derive_node_facts_from_nodename,
        parameters: configuration.default_node_params.merge(given(:node_params) { {} }),
        extensions: [configuration.default_trusted_facts, given(:trusted_facts) { {} }],
        external: [configuration.default_trusted_external_data, given(:trusted_external_data) { {} }],
        environment: @__place[0], module_path: @__place[1] || fixture_folders('modules').join(':'),
        hiera_config: ::Puppet[:hiera_config].to_s, settings: ::Puppet.settings.for_compile,
        provider_facts: (::RSpec::Mocks.space.affects_compiles ? Mocks.provider_facts : {}),
        has_real_facter: configuration.facter_implementation.to_sym == :facter
      }
    end
  end

  { ClassExampleGroup: :class, DefineExampleGroup: :define, HostExampleGroup: :host }.each do |name, kind|
    const_set(name, Module.new do
      include ManifestMatchers
      include Support
      define_method(:catalogue) { @catalogue ||= load_catalogue(kind) }
      define_method(:exported_resources) { -> { load_catalogue(kind, true) } }
    end)
  end

  module TypeAliasExampleGroup
    include Support

    def subject = ->(value) { catalogue(value) }
    def catalogue(value) = load_catalogue(:type_alias, test_value: value)
    def allow_value(*values) = AllowValue.new(values)
    alias allow_values allow_value
  end

  module TypeExampleGroup
    def subject = Native.unsupported('the spec of a resource type')
  end
end
