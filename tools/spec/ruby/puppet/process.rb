# The parts of Puppet and Facter that belong to a process, and not to a compile.

module ::RSpec::Puppet
  # What has been set since the last example. A compile starts with these.
  class Settings
    include Partial

    # Those that a compile in this heap follows while it runs.
    LIVE = %i[strict strict_variables].freeze
    # A spec's compile has these from the configuration, whatever is set here.
    FIXED = %i[code environment modulepath vardir].freeze

    attr_accessor :is_live

    def initialize(native)
      @native = native
      reset
    end

    def reset
      @values = {}
      @is_live = false
      @warned = {}
    end

    def [](name) = @values.fetch(name.to_sym) { name.to_sym == :certname ? 'foo.example.com' : @native[name] }
    def first_warning?(key) = !@warned.key?(key) && (@warned[key] = true)
    def default_to(values) = @values = values.merge(@values)
    def include?(name) = !self[name].nil?
    def for_compile = @values.except(*FIXED)
    alias value []

    def []=(name, value)
      @native[name] = value if is_live && LIVE.include?(name.to_sym)
      @values[name.to_sym] = name.to_sym == :strict ? value.to_sym : value
    end
  end

  # The Facter that comes with each release of Puppet, from the first that has it.
  FACTER_VERSIONS = { '8.22' => '5.6.0', '8.11' => '4.11.0', '8' => '4.10.0', '0' => '4.3.0' }.freeze

  def self.facter_version
    FACTER_VERSIONS.find { |first, _| ::Puppet::Util::Package.versioncmp(::Puppet.version, first) >= 0 }.last
  end

  settings = Settings.new(::Puppet.settings)
  features = ::Puppet.features
  features.define_singleton_method(:root?) { true }
  ::Puppet.define_singleton_method(:settings) { settings }
  ::Puppet.define_singleton_method(:features) { features }
end

class << ::Puppet
  def [](name) = settings[name]
  def initialize_settings(*) = nil

  # Specs expect these to end in `warning`.
  def deprecation_warning(message, key = nil) = warn_once('deprecations', key || message, message)
  def warn_once(_kind, key, message, *) = (warning(message) if settings.first_warning?(key))

  def []=(name, value)
    settings[name] = value
  end
end

class << ::Puppet::Util::Log
  def newdestination(destination)
    Native.unsupported('a destination for the log') unless destination == :console
  end

  attr_writer :level

  def level = @level || :notice
end

class << ::Puppet::Util::Platform
  def actually_windows? = false
  def actual_platform = :posix
end

class << ::Puppet::Parser::Functions
  alias define_function newfunction

  def newfunction(...)
    ::RSpec::Mocks.space.affects_compiles = true
    define_function(...)
  end
end

class << ::Puppet::Pops::Types::PResourceType
  def new(type, title = nil)
    ::Puppet::Pops::Types::TypeParser.singleton.parse("Resource[#{[type, *title].map { |it| ::RSpec::Puppet.literal(it) }.join(', ')}]")
  end
end

class << ::Gem
  # Specs ask it for the version of Puppet.
  def loaded_specs
    lambda do |name|
      version = name == 'puppet' ? ::Puppet.version : Native.unsupported("the version of the gem `#{name}`")
      Struct.new(:version).new(::Gem::Version.new(version))
    end.extend(Partial)
  end
end

class << ::Facter
  def version = ::RSpec::Puppet.facter_version
  %i[clear clear_messages reset flush].each { |name| define_method(name) { nil } }
end
