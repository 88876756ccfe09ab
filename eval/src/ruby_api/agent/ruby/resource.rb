# Building one resource of a type.

class Puppet::Type
  include Puppet::Util::Errors
  include BunrakuAgent::Quiet

  attr_accessor :catalog, :file, :line, :exported, :virtual, :bunraku_index
  attr_writer :title, :noop
  attr_reader :original_parameters

  def initialize(given)
    given = BunrakuAgent::Declaration.from_hash(self.class, given) unless given.is_a?(Puppet::Resource)
    @parameters = {}
    self.title = given.title
    @catalog = given.catalog if given.catalog
    @file = given.file
    @line = given.line
    @original_parameters = given.to_hash
    trial = BunrakuAgent.trial_of(self)
    own_name = @original_parameters.delete(name_var)
    trial.check(name_var) { self[name_var] = own_name } if name_var
    bunraku_set_all(trial)
    trial.stop_unless_sound
    trial.check(nil) { validate } if trial.complete? && respond_to?(:validate)
    set_sensitive_parameters(given.sensitive_parameters)
  end

  def bunraku_set_all(trial)
    given = @original_parameters
    order = self.class.allattrs
    ((order & given.keys) | given.keys).each do |name|
      next if !trial.deferred?(name) && trial.check(name) { self[name] = given[name] }

      newattr(name)&.bunraku_hold(given[name]) if self.class.attrclass(name)
    end
    order.each do |name|
      next if given.key?(name) || name == :provider || !self.class.attrclass(name).method_defined?(:default)

      trial.check_default(name) { set_default(name) }
    end
  end

  def set_default(name)
    return if @parameters.key?(name) || !self.class.attrclass(name)&.method_defined?(:default)

    attribute = newattr(name) or return
    begin
      value = attribute.default
      attribute.value = value if value
    ensure
      @parameters.delete(name) unless value
    end
  end

  def newattr(name)
    name = name.name if name.is_a?(Class)
    kind = self.class.attrclass(name) or fail "the type has no attribute '#{name}'"
    return if kind.required_features && !bunraku_by_provider { |candidate| candidate.supports_parameter?(kind) }

    @parameters[name] ||= bunraku_make(kind)
  end

  def bunraku_make(kind) = kind.new(resource: self)

  def bunraku_real_name(name)
    name = name.to_sym
    fail "the type has no attribute '#{name}'" unless self.class.validattr?(name)
    name == :name && name_var || name
  end

  def [](name)
    found = @parameters[name]
    return found.value if found && name != :name

    name = bunraku_real_name(name)
    name == :provider && !@parameters.key?(name) ? provider&.class&.name : @parameters[name]&.value
  end

  def []=(name, value)
    name = bunraku_real_name(name)
    fail "there is no value for '#{name}'" if value.nil?
    newattr(name)&.value = value
  end

  def name_var
    keys = self.class.key_attributes
    keys.size == 1 && keys.first
  end

  def name = self[:name]
  def title = (@title ||= self[:name])
  def type = self.class.name
  def ref = "#{self.class.name.to_s.capitalize}[#{title}]"
  def to_s = ref
  def inspect = ref
  def path = "/#{ref}"
  def <=>(other) = (ref <=> other.ref if other.is_a?(Puppet::Type))
  def ==(other) = other.is_a?(Puppet::Type) && ref == other.ref
  def parameters = @parameters.dup
  def parameter(name) = @parameters[name.to_sym]
  def property(name) = (parameter(name) if parameter(name).is_a?(Puppet::Property))
  def properties = self.class.properties.filter_map { |kind| parameter(kind.name) }
  def propertydefined?(name) = !parameter(name).nil?
  def parameters_with_value = self.class.allattrs.filter_map { |name| parameter(name) }
  def eachparameter(&visit) = parameters_with_value.each(&visit)
  def eachproperty(&visit) = properties.each(&visit)
  def value(name) = parameter(name)&.value
  def should(name) = property(name)&.should
  def to_hash = parameters.transform_values(&:value)
  def delete(name) = @parameters.delete(name.to_sym) { devfail "'#{name}' is not set" }
  def deleting? = should(:ensure) == :absent
  def managed? = (@managed ||= properties.any? { |known| known.should && !known.class.unmanaged })
  def uniqueness_key = self.class.key_attributes.sort.map { |name| self[name] }
  def isomorphic? = self.class.isomorphic?
  def noop? = !!@noop
  def noop = noop?
  def purging? = false
  def virtual? = false
  def exported? = !!@exported
  def tags = BunrakuAgent.tags(@bunraku_index) | (@bunraku_tags || [])
  def tag(*names) = (@bunraku_tags = (@bunraku_tags || []) | names.flatten.map { |name| name.to_s.downcase })
  def tagged?(*names) = names.any? { |name| tags.include?(name.to_s.downcase) }
  def retrieve = BunrakuAgent.ask_machine
  def pre_run_check = nil

  def set_sensitive_parameters(names)
    names.each { |name| property(name)&.sensitive = true }
  end

  def finish
    @parameters.values.each { |attribute| attribute.post_compile if attribute.respond_to?(:post_compile) }
  end

  Relationship = Struct.new(:source, :target)

  # What a rule's blocks name need not be looked up here, so it stays `[type, title]`.
  def autorelation(rule, _catalog = nil)
    self.class.bunraku_rules[rule].flat_map do |type, block|
      next [] unless BunrakuAgent.type?(type)

      # The block may name the class of that type.
      Puppet::Type.bunraku_shell(type.to_s.downcase.to_sym)
      named = instance_eval(&block) || []
      (named.is_a?(Array) ? named : [named]).compact.map do |other|
        raise ArgumentError, "its rule for #{type} gives no title" unless other

        other = [type, other] unless other.is_a?(Puppet::Type)
        rule == :require || rule == :subscribe ? Relationship.new(other, self) : Relationship.new(self, other)
      end
    end
  end

  def autorequire(catalog = nil) = autorelation(:require, catalog)
  def autosubscribe(catalog = nil) = autorelation(:subscribe, catalog)
  def autobefore(catalog = nil) = autorelation(:before, catalog)
  def autonotify(catalog = nil) = autorelation(:notify, catalog)
end
Puppet.const_set(:Relationship, Puppet::Type::Relationship)
