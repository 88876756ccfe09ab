# Providers: which there are, what they can do, and which one the facts decide on.
# Their files run only when a check needs one.

class Puppet::Provider
  include Puppet::Util::Errors
  include BunrakuAgent::Quiet

  class << self
    attr_accessor :name, :resource_type
    attr_writer :source, :doc
    # Whether its file failed here, or asked about the machine, so that it may be able to do more.
    attr_accessor :bunraku_doubtful

    def new(*arguments) = allocate.tap { |made| made.__send__(:initialize, *arguments) }
    def source = @source || name
    def defaultfor(facts) = (@bunraku_defaults ||= []) << facts
    def notdefaultfor(facts) = (@bunraku_exceptions ||= []) << facts
    def has_features(*names) = (@declared_features ||= []).concat(names.flatten.map(&:to_sym))
    def has_feature(*names) = has_features(*names)
    def declared_feature?(name) = !!@declared_features&.include?(name)
    def satisfies?(*needed) = needed.flatten.all? { |name| feature?(name) }
    def features = resource_type.features.select { |name| feature?(name) }
    def commands(programs) = programs.each { |name, path| has_command(name, path) }
    def optional_commands(programs) = commands(programs)
    def command(_name) = BunrakuAgent.ask_machine
    def execute(*) = BunrakuAgent.ask_machine
    def instances = BunrakuAgent.ask_machine
    def suitable?(*) = bunraku_possible? && BunrakuAgent.guess(true)
    def default? = !bunraku_default_facts.nil?

    def has_command(name, _path)
      define_singleton_method(name) { |*| BunrakuAgent.ask_machine } unless singleton_class.method_defined?(name)
      define_method(name) { |*| BunrakuAgent.ask_machine } unless method_defined?(name)
    end

    def feature?(name)
      name = name.to_sym
      methods = resource_type.bunraku_features[name]
      return true if declared_feature?(name) || methods&.all? { |method| public_method_defined?(method) }

      bunraku_doubtful ? BunrakuAgent.guess(true) : false
    end

    def supports_parameter?(kind)
      satisfies?((kind.is_a?(Class) ? kind : resource_type.attrclass(kind)).required_features || [])
    end

    def mk_resource_methods
      (resource_type.validproperties + resource_type.parameters - [:name]).each do |name|
        define_method(name) { @property_hash[name].nil? ? :absent : @property_hash[name] }
        define_method("#{name}=") { |value| @property_hash[name] = value }
      end
    end

    def confine(tests)
      (@bunraku_confines ||= []).concat(tests.to_a)
    end

    # Whether nothing in the facts speaks against it.
    def bunraku_possible?
      (@bunraku_confines || []).all? do |test, values|
        values = [values].flatten
        case test.to_sym
        when :exists, :for_binary, :any then true
        when :true then bunraku_doubtful || values.all?
        when :false then bunraku_doubtful || values.all? { |value| !value || value.respond_to?(:call) }
        when :feature then values.none? { |feature| BunrakuAgent.system_feature(feature) == false }
        else Facter.value(test).nil? || bunraku_fact_is?(test, values.grep_v(Regexp))
        end
      end
    end

    def bunraku_fact_is?(fact, values)
      return BunrakuAgent.system_feature(values) if fact == :feature

      actual = Facter.value(fact.to_s).to_s.downcase
      !actual.empty? && [values].flatten.any? { |value| value.is_a?(Regexp) ? value.match?(actual) : value.to_s.downcase == actual }
    end

    def bunraku_default_facts
      holds = ->(facts) { facts.all? { |fact, values| bunraku_fact_is?(fact, values) } }
      @bunraku_defaults&.find(&holds) unless @bunraku_exceptions&.any?(&holds)
    end

    def specificity = (bunraku_default_facts&.size || 0) * 100 + ancestors.grep(Class).size
  end

  attr_accessor :resource

  def initialize(given = nil)
    @property_hash = given.is_a?(Hash) ? given : {}
    @resource = given unless given.is_a?(Hash)
  end

  def name = @property_hash[:name] || resource.name
  def get(name) = @property_hash[name.to_sym] || :absent
  def set(values) = values.each { |name, value| @property_hash[name.to_sym] = value }
  def feature?(name) = self.class.feature?(name)
  def satisfies?(*needed) = self.class.satisfies?(*needed)
  def command(_name) = BunrakuAgent.ask_machine
  def execute(*) = BunrakuAgent.ask_machine
  def to_s = "#{@resource}(provider=#{self.class.name})"
end

class Puppet::Type
  class << self
    attr_writer :defaultprovider

    def bunraku_features = (@bunraku_features ||= {})
    def feature(name, _doc = nil, options = {}) = (bunraku_features[name.to_sym] = options[:methods])
    def features = bunraku_features.keys
    def provider_hash = (@bunraku_providers ||= {})
    def providers = bunraku_load_providers.keys
    def validprovider?(name) = !!provider(name)&.suitable?
    def suitableprovider = BunrakuAgent.guess(bunraku_load_providers.values.select(&:bunraku_possible?))

    def provide(name, options = {}, &block)
      parent = options[:parent] || Puppet::Provider
      parent = provider(parent) || raise(Puppet::DevError, "there is no provider #{parent}") unless parent.is_a?(Class)
      providify
      made = provider_hash[name.to_sym] = BunrakuAgent.subclass(parent, name, self, 'Provider')
      made.resource_type = self
      made.bunraku_doubtful = parent.bunraku_doubtful
      features.each do |feature|
        made.define_singleton_method("#{feature}?") { feature?(feature) }
        made.define_method("#{feature}?") { feature?(feature) }
      end
      bunraku_configure(made, options)
      made.class_eval(&block) if block
      made
    end

    def providify
      return if @paramhash.key?(:provider)

      newparam(:provider) do
        def default = @resource.class.defaultprovider&.name

        def unsafe_validate(name)
          name = name.first if name.is_a?(Array)
          return if name.is_a?(Puppet::Provider) || name.respond_to?(:to_sym) && @resource.class.provider(name)

          raise ArgumentError, "the providers of its type are #{@resource.class.providers.sort.join(', ')}"
        end

        def unsafe_munge(name)
          @resource.provider = name.is_a?(Array) ? name.first : name
          @resource.provider.class.name
        end
      end
    end

    def provider(name)
      name = name.to_sym
      provider_hash[name] || bunraku_load_providers("/#{name}.rb")[name] || bunraku_load_providers[name]
    end

    def bunraku_load_providers(ending = '.rb')
      @bunraku_files ||= BunrakuAgent.provider_files(name)
      while (file = @bunraku_files.find { |path| path.end_with?(ending) })
        @bunraku_files.delete(file)
        known = provider_hash.keys
        went_well = BunrakuAgent.try_file(file)
        provide(::File.basename(file, '.rb')) if went_well.nil? && provider_hash.keys == known
        (provider_hash.keys - known).each { |added| provider_hash[added].bunraku_doubtful = true } unless went_well
      end
      provider_hash
    end

    # A type may use what its providers' files define, since Puppet runs them all at once.
    def bunraku_load_more_providers = @bunraku_files != [] && bunraku_load_providers

    # The providers that the agent may pick, the likeliest first.
    def bunraku_candidates
      return [@defaultprovider] if @defaultprovider

      @bunraku_candidates ||= begin
        possible = bunraku_load_providers.values.select(&:bunraku_possible?).sort_by { |known| -known.specificity }
        defaults = possible.select(&:default?)
        defaults.empty? ? possible : defaults.select { |known| known.specificity == defaults.first.specificity }
      end
    end

    def defaultprovider
      candidates = bunraku_candidates
      candidates.size > 1 || candidates.first&.bunraku_doubtful ? BunrakuAgent.guess(candidates.first) : candidates.first
    end
  end

  def provider
    return (@provider.class.bunraku_doubtful ? BunrakuAgent.guess(@provider) : @provider) if @provider

    kind = self.class.paramclass(:provider) or return
    name = kind.new(resource: self).default
    name && (@bunraku_provider ||= self.class.provider(name).new(self))
  end

  def provider=(given)
    @provider = given.is_a?(Puppet::Provider) ? given : self.class.provider(given).new(self)
    @provider.resource = self
  end

  # Whether the provider passes a test. It need not be known which it is, if all would agree.
  def bunraku_by_provider(&test)
    return test.call(@provider.class) if @provider

    answers = self.class.bunraku_candidates.map(&test).uniq
    answers.size > 1 ? BunrakuAgent.guess(true) : answers.fetch(0, true)
  end
end
