# The two steps that each resource is put through.

module BunrakuAgent
  # The resources that have been built, by their index in the catalog.
  BUILT = {}

  # The checks of one resource. Each may find a fault, and the others are still made.
  class Trial
    Stop = Class.new(Exception)

    attr_reader :findings, :aliases
    attr_accessor :resource, :unsure

    def initialize(deferred)
      @deferred = deferred
      @findings = []
      @aliases = []
    end

    def deferred?(name) = @deferred.include?(name)
    def complete? = @deferred.empty?
    def stop_unless_sound = (raise Stop if @failed)
    def check_default(name, &step) = @failed || check(name, &step)

    # After a step has failed by a guess about the machine, no later failure is sure either. A step
    # runs again if it may have missed something that the providers' files define.
    def check(name)
      yield
      @findings << [name, nil] if BunrakuAgent.guessed?
      true
    rescue Stop
      false
    rescue StandardError, ScriptError, Unknown => e
      retry if e.is_a?(NameError) && resource&.class&.bunraku_load_more_providers
      @unsure = true if BunrakuAgent.guessed? || e.is_a?(LoadError) || !complete? && !name
      @failed ||= !@unsure
      @findings << [name, (e unless @unsure), name && resource.class.attrclass(name)&.method_defined?(:is_sensitive)]
      false
    end
  end

  # For a resource that a type's code makes itself, where a fault is an exception.
  class Unguarded < Trial
    def check(_name) = yield.then { true }
  end

  class << self
    attr_reader :trial

    def forget_resources
      BUILT.clear
      @trial = nil
    end

    def trial_of(resource)
      return Unguarded.new([]) if trial.nil? || trial.resource

      trial.resource = resource
      resource.bunraku_index = @index
      trial
    end

    def other(stand_in)
      index = look_at(stand_in)
      (BUILT[index] || built(index)).resource || ask_machine
    end

    def built(index)
      outer = [@trial, @index]
      type, title, parameters, sensitive, deferred, file, line = declaration(@index = index)
      @trial = BUILT[index] = Trial.new(deferred)
      kind = Puppet::Type.type(type) || Puppet::Type.bunraku_shell(type)
      given = Declaration.make(type, title, parameters)
      given.resource_type, given.sensitive_parameters, given.catalog = kind, sensitive, CATALOG
      given.file, given.line = file, line
      if LOADED[type].nil? || kind.include?(Core)
        kind.allocate.tap { |made| trial_of(made) }.instance_eval { @title, @catalog, @parameters = title, CATALOG, {} }
      else
        trial.check(nil) do
          trial.resource = nil
          kind.new(given).catalog = CATALOG
        end
      end
      trial
    ensure
      @trial, @index = outer
    end

    # Gives the findings, the title, the key and the further aliases.
    def build(index)
      trial = BUILT[index] || built(index)
      resource = trial.resource or return [trial.findings]
      names = begin
        [resource.title.to_s, (resource.uniqueness_key if resource.isomorphic? && trial.complete?)]
      rescue StandardError, Unknown
        [nil, nil]
      end
      [trial.findings, *names, trial.aliases + [resource.parameter(:alias)&.value].flatten.compact]
    end

    # Gives the findings, the automatic relationships, and the references that the type's code added.
    def relate(index)
      earlier = BUILT[index] || built(index)
      resource = earlier.resource or return [[]]
      @trial = Trial.new(earlier.complete? ? [] : [nil])
      trial.resource = resource
      trial.unsure = earlier.unsure
      automatic = []
      written = []
      trial.check(nil) do
        resource.finish
        %i[require subscribe before notify].each do |rule|
          written.concat(added_references(resource, rule).map { |reference| [rule, reference] })
          resource.__send__("auto#{rule}", CATALOG).each do |edge|
            other = edge.source.equal?(resource) ? edge.target : edge.source
            automatic << [rule, other.is_a?(Array) ? "#{other[0]}[#{other[1]}]" : other.ref]
          end
        end
      end
      [trial.findings, automatic, written]
    end

    def added_references(resource, rule)
      references = resource.parameter(rule)&.value or return []
      references.map(&:to_s) - [resource.original_parameters[rule]].flatten.compact.map { |given| Declaration.of(given.to_s).to_s }
    end

    # The attributes of a core type to which a provider's file gives words or rules of its own.
    def changed_attributes(type)
      kind = Puppet::Type.type(type)
      kind.bunraku_load_providers
      changed = (kind.allattrs - kind.metaparams - [:provider]).select do |name|
        attribute = kind.attrclass(name)
        !attribute.value_collection.empty? || attribute.instance_methods(false).include?(:unsafe_validate)
      end
      changed.join(' ')
    end

    # What a module's provider of a core type can do, or `nil` if there is none of that name.
    def provider_features(type, name)
      provider = Puppet::Type.type(type).provider(name) or return
      doubtful = provider.bunraku_doubtful
      provider.bunraku_doubtful = false
      (provider.features + (doubtful ? ['?'] : [])).join(' ').tap { provider.bunraku_doubtful = doubtful }
    end
  end
end
