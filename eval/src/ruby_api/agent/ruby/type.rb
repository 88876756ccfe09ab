# What a type's file declares.

# The types by name. One that does not exist is `nil`.
BunrakuAgent::LOADED = {}

class Puppet::Type
  LOADED = BunrakuAgent::LOADED
  TYPES = {}
  METAPARAMETERS = {}
  RULES = %i[require subscribe before notify].freeze
  private_constant :LOADED, :TYPES, :METAPARAMETERS, :RULES

  class << self
    attr_accessor :self_refresh

    def new(*arguments) = allocate.tap { |made| made.__send__(:initialize, *arguments) }

    # The class of a type. It is empty until the type's file has run, which `is_a?` can do without.
    def bunraku_shell(name)
      TYPES[name] ||= name == :file ? Puppet::Type::File : BunrakuAgent.subclass(Puppet::Type, name, Puppet::Type, '')
    end

    # Rules call this for each resource of the catalog.
    def type(name) = LOADED[name] || bunraku_load(name)

    def bunraku_load(name)
      return if name.to_s.include?(':')

      name = name.to_s.downcase.to_sym
      LOADED.fetch(name) { BunrakuAgent.load_type(name) }
    end

    # An agent has the class of each type that the catalog or a type's rules have named.
    def const_missing(constant) = Puppet::Type.type(constant) || super

    def newtype(name, options = {}, &block)
      made = LOADED[name.to_sym] = bunraku_shell(name.to_sym)
      made.bunraku_start(name.to_sym)
      made.bunraku_configure(made, options)
      made.class_eval(&block) if block
      made.ensurable if made.ensurable? && !made.validproperty?(:ensure)
      made.providify unless BunrakuAgent.provider_files(made.name).empty?
      BunrakuAgent.forward_own_methods(made)
      made
    end

    def bunraku_start(name)
      @name = name
      @doc = +''
      @properties = []
      @parameters = []
      @validproperties = {}
      @paramhash = {}
      @bunraku_rules = RULES.to_h { |rule| [rule, {}] }
    end

    def bunraku_configure(made, options)
      options&.each { |option, value| made.send("#{option}=", value) if made.respond_to?("#{option}=") }
    end

    def bunraku_attribute(name, parent, prefix, options, block)
      made = BunrakuAgent.subclass(parent, name, self, prefix)
      made.initvars
      bunraku_configure(made, options)
      made.class_eval(&block) if block
      @bunraku_order = @bunraku_keys = nil
      made
    end

    def newparam(name, options = {}, &block)
      made = bunraku_attribute(name, options[:parent] || Puppet::Parameter, 'Parameter', options[:attributes], block)
      define_method("#{name}?") { true if self[name] == true || self[name] == :true } if options[:boolean]
      made.required_features = options[:required_features] if options[:required_features]
      made.isnamevar if options[:namevar]
      @parameters << made
      @paramhash[made.name] = made
    end

    def newproperty(name, options = {}, &block)
      made = bunraku_attribute(name, options[:parent] || Puppet::Property, '', options, block)
      made.name == :ensure ? @properties.unshift(made) : @properties << made
      @validproperties[made.name] = made
    end

    def newmetaparam(name, options = {}, &block)
      made = bunraku_attribute(name, options[:parent] || Puppet::Parameter, 'MetaParam', options[:attributes], block)
      made.metaparam = true
      METAPARAMETERS[made.name] = made
    end

    def ensurable(&block)
      newproperty(:ensure, parent: Puppet::Property::Ensure, &(block || proc { defaultvalues }))
    end

    def validate(&block)
      define_method(:unsafe_validate, &block)
      define_method(:validate) do
        @parameters.each_value(&:value)
        unsafe_validate
      end
    end

    RULES.each do |rule|
      define_method("auto#{rule}") { |type, &block| @bunraku_rules[rule][type] = block }
      define_method("eachauto#{rule}") { |&visit| @bunraku_rules[rule].each { |pair| visit.call(*pair) } }
    end

    attr_reader :properties, :bunraku_rules

    def ensurable? = %i[exists? create destroy].all? { |method| public_method_defined?(method) }
    def parameters = @parameters.map(&:name)
    def validproperties = @validproperties.keys
    def metaparams = METAPARAMETERS.keys
    def metaparam?(name) = METAPARAMETERS.key?(name.to_sym)
    def metaparamclass(name) = METAPARAMETERS[name.to_sym]
    def paramclass(name) = @paramhash[name]
    def propertybyname(name) = @validproperties[name]
    def attrclass(name) = @validproperties[name] || @paramhash[name] || METAPARAMETERS[name]
    def validproperty?(name) = @validproperties[name.to_sym] || false
    def validparameter?(name) = @paramhash.key?(name) || METAPARAMETERS.key?(name)
    def validattr?(name) = name.to_sym == :name || !attrclass(name.to_sym).nil?
    def key_attribute_parameters = @parameters.select { |known| known.isnamevar? || known.name == :name }
    def key_attributes = (@bunraku_keys ||= key_attribute_parameters.map(&:name))
    def instances = BunrakuAgent.ask_machine
    def to_s = "Puppet::Type::#{@name.to_s.capitalize}"

    def attrtype(name)
      { property: @validproperties, param: @paramhash, meta: METAPARAMETERS }.find { |_, all| all.key?(name) }&.first
    end

    # The order in which the attributes are set.
    def allattrs
      @bunraku_order ||= key_attributes | (parameters & [:provider]) | @properties.map(&:name) | parameters | metaparams
    end

    def title_patterns
      raise Puppet::DevError, 'a type with several namevars needs title patterns' if key_attributes.size > 1

      key_attributes.map { |namevar| [/(.*)/m, [[namevar]]] }
    end
  end
end
