# rspec-puppet-facts: the facts of each system that a module supports.

require 'deep_merge'

::RSpec.configuration.add_setting(:default_facter_version, default: ::RSpec::Puppet.facter_version)
::RSpec.configuration.add_setting(:facterdb_string_keys, default: false)

module ::FacterDB
  extend Partial
end

module ::RspecPuppetFacts
  def on_supported_os(options = {})
    version = options[:facterversion] || ::RSpec.configuration.default_facter_version
    raise ArgumentError, ":facterversion must be as in 'n.n' or 'n.n.n', not '#{version}'" unless /\A\d+(\.\d+)+\z/.match?(version)

    systems = (options[:supported_os] || RspecPuppetFacts.meta_supported_os).flat_map do |system|
      releases = system['operatingsystemrelease'] ? Array(system['operatingsystemrelease']) : [nil]
      releases.product(Array(options[:hardwaremodels] || 'x86_64')).map { |rest| [system['operatingsystem'], *rest] }
    end
    Bunraku.facts_of(systems, version).to_h { |name, facts| [name, RspecPuppetFacts.complete(name, facts)] }
  end

  def stringify_keys(hash) = hash.to_h { |key, value| [key.to_s, value.is_a?(Hash) ? stringify_keys(value) : value] }

  def add_custom_fact(name, value, options = {})
    RspecPuppetFacts.custom_facts[RspecPuppetFacts.key(name)] = [value, options]
  end

  class << self
    def custom_facts = @custom_facts ||= {}
    def key(name) = ::RSpec.configuration.facterdb_string_keys ? name.to_s : name.to_sym
    def spec_facts_os_filter = ENV.fetch('SPEC_FACTS_OS', nil)
    def reset = @custom_facts = @metadata = nil

    def metadata
      raise "there is no metadata.json in #{Dir.pwd}" unless @metadata || File.file?('metadata.json')

      @metadata ||= JSON.parse(File.read('metadata.json'))
    end

    def meta_supported_os
      metadata['operatingsystem_support'] || raise('metadata.json has no list `operatingsystem_support`')
    end

    # Adds what the real Ruby and Puppet would, and then the suite's own facts.
    def complete(system, facts)
      facts.update('rubysitedir' => '/usr/local/lib/site_ruby', 'rubyversion' => RUBY_VERSION, 'puppetversion' => ::Puppet.version)
      facts = facts.transform_keys(&:to_sym) unless ::RSpec.configuration.facterdb_string_keys
      custom_facts.each do |name, (value, options)|
        next if (options[:confine] && !Array(options[:confine]).include?(system)) || Array(options[:exclude]).include?(system)

        value = Marshal.load(Marshal.dump(value.respond_to?(:call) ? value.call(system, facts) : value))
        options[:merge_facts] ? facts.deep_merge!(name => value) : facts[name] = value
      end
      facts
    end
  end
end
