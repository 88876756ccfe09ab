# The catalog as a type's code sees it.

module BunrakuAgent
  STAND_INS = {}

  # A resource as the catalog gives it, or a reference to one.
  class Declaration < Puppet::Resource
    attr_accessor :type, :title, :parameters, :sensitive_parameters, :catalog, :file, :line, :resource_type

    def self.make(type, title, parameters)
      made = allocate
      made.type = type.to_s.split('::').map(&:capitalize).join('::')
      made.title = title
      made.parameters = parameters
      made.sensitive_parameters = []
      made
    end

    def self.of(reference)
      parts = /\A([^\[\]]+)\[(.+)\]\z/m.match(reference) or raise ArgumentError, "'#{reference}' is no reference"
      make(parts[1], parts[2], {})
    end

    def self.from_hash(type, hash)
      hash = hash.transform_keys(&:to_sym)
      title = hash.delete(:title) || hash[:name] || (hash[type.key_attributes.first] if type.key_attributes.size == 1)
      made = make(type.name, title || raise(Puppet::Error, 'it needs a title or a name'), {})
      made.resource_type = type
      made.catalog = hash.delete(:catalog)
      made.sensitive_parameters = hash.delete(:sensitive_parameters) || []
      hash.each { |name, value| made[name] = value }
      made
    end

    def key(name)
      keys = resource_type&.key_attributes
      name.to_sym == :name && keys&.size == 1 ? keys.first : name.to_sym
    end

    def [](name) = parameters[key(name)]
    def to_s = "#{type}[#{title}]"
    def ref = to_s
    def name = "#{type}/#{title}"
    def ==(other) = other.is_a?(Puppet::Resource) && to_s == other.to_s
    def resolve = CATALOG.resource(type, title)
    def each(&visit) = parameters.each(&visit)
    def keys = parameters.keys
    def has_key?(name) = parameters.key?(name)
    def include?(name) = parameters.key?(key(name))
    def delete(name) = parameters.delete(name)
    def to_hash = title_parts.merge(parameters)

    def []=(name, value)
      parameters[key(name)] = value
    end

    def title_parts
      patterns = resource_type&.title_patterns or return { name: title }
      patterns.each do |pattern, groups|
        found = pattern.match(title.to_s) or next
        return groups.zip(found.captures).to_h { |(name, convert), text| [name, convert ? convert.call(text) : text] }
      end
      raise Puppet::Error, 'its title matches no pattern of its type'
    end
  end

  # Stands for a resource of the catalog, which is built only if more than its type is asked for.
  module StandIn
    def self.forward(kind, methods)
      methods.each { |method| kind.define_method(method) { |*given, &block| BunrakuAgent.other(self).__send__(method, *given, &block) } }
    end

    def class = Puppet::Type.type(type)
    def instance_of?(kind) = self.class == kind
    def [](name) = BunrakuAgent.other(self)[name]
    def title = BunrakuAgent.other(self).title
    def respond_to?(*given) = BunrakuAgent.other(self).respond_to?(*given)
    def method_missing(method, *given, &block) = BunrakuAgent.other(self).__send__(method, *given, &block)

    forward(self, %i[[]= name ref to_s parameters parameter original_parameters to_hash tags catalog provider
                     file line noop? managed? delete instance_variable_get instance_variable_set])
  end

  # A resource of a core type, whose values are checked and held outside Ruby.
  module Core
    def [](name) = @bunraku_index ? BunrakuAgent.setting(@bunraku_index, bunraku_real_name(name)) : super
    def parameters = @bunraku_index ? self.class.allattrs.to_h { |name| [name, parameter(name)] }.compact : super
    def original_parameters = @bunraku_index ? BunrakuAgent.declaration(@bunraku_index)[2] : super

    def parameter(name)
      return super unless @bunraku_index

      kind = self.class.attrclass(name.to_sym)
      value = kind && self[name]
      kind.new(resource: self).tap { |made| made.bunraku_hold(value) } unless value.nil?
    end

    def []=(name, value)
      @bunraku_index ? BunrakuAgent.unsupported('changing another resource of the catalog') : super
    end
  end

  class Catalog
    def resources = BunrakuAgent.listing
    def vertices = resources
    def resource_refs = resources.map(&:ref)
    def resource_keys = resources.map { |known| Declaration.of(known.ref) }.map { |known| [known.type, known.title] }
    def host_config? = true
    def host_config = true
    def environment = Puppet.lookup(:current_environment).name.to_s
    def environment_instance = Puppet.lookup(:current_environment)
    def alias(_resource, name) = BunrakuAgent.trial.aliases << name
    def method_missing(method, *) = BunrakuAgent.unsupported("the method `#{method}` of the agent's catalog")

    def resource(type, title = nil)
      type = type.name if type.is_a?(Class)
      BunrakuAgent.find(title.nil? ? type.to_s : "#{type}[#{title}]")
    end
  end
  CATALOG = Catalog.new

  class << self
    def load_type(name)
      LOADED[name] = nil
      attributes, features, providers = core_type(name)
      return mirror(name, attributes, features, providers) if attributes

      run_type_file(name)
      LOADED[name]
    end

    def mirror(name, attributes, features, providers)
      made = Puppet::Type.newtype(name) { include Core }
      attributes.each do |attribute, is_property, is_namevar|
        is_property ? made.newproperty(attribute) : made.newparam(attribute, namevar: is_namevar)
      end
      made.define_singleton_method(:title_patterns) { [[/(.*)/m, [[key_attributes.size == 1 ? key_attributes.first : :name]]]] }
      features.each { |feature, methods| made.feature(feature, '', methods: methods) }
      made.define_singleton_method(:provider_hash) do
        next @bunraku_providers if @bunraku_providers

        @bunraku_providers = {}
        providers.each { |provider, own| BunrakuAgent.mirror_provider(provide(provider), own) }
        @bunraku_providers
      end
      made.providify unless providers.empty?
      made
    end

    def mirror_provider(made, features)
      made.has_features(features)
      made.resource_type.bunraku_features.values_at(*features).flatten.compact.each do |method|
        made.define_method(method) { |*| BunrakuAgent.ask_machine }
      end
    end

    def stand_in_class(name)
      STAND_INS[name] ||= Class.new(Puppet::Type.bunraku_shell(name)) do
        include StandIn
        define_method(:type) { name }
        StandIn.forward(self, superclass.instance_methods(false))
      end
    end

    def forward_own_methods(type)
      StandIn.forward(STAND_INS[type.name], type.instance_methods(false)) if STAND_INS[type.name]
    end
  end
end
