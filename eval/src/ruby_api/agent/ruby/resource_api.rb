# The types of the Resource API, whose attributes have data types in place of blocks.

module BunrakuAgent
  module Typed
    def bunraku_checked(value)
      options = self.class.bunraku_options
      raise Puppet::ResourceError, 'it can only be read' if options[:behaviour] == :read_only

      value = value == :true if value == :true || value == :false
      return value if self.class.bunraku_type.instance?(value)

      raise Puppet::ResourceError, "it must be of the type #{options[:type].split.join(' ')}"
    end

    module Settings
      attr_accessor :bunraku_options

      def bunraku_type = (@bunraku_type ||= Puppet::Pops::Types::TypeParser.singleton.parse(bunraku_options[:type]))
    end
  end

  class TypedParameter < Puppet::Parameter
    include Typed
    extend Typed::Settings

    def value=(value)
      @value = bunraku_checked(value)
    end
  end

  class TypedProperty < Puppet::Property
    include Typed
    extend Typed::Settings

    def should
      value = @should&.first
      value == true || value == false || name == :ensure && value ? value.to_s.to_sym : value
    end

    def should=(value)
      @shouldorig = value
      @should = [bunraku_checked(name == :ensure ? value.to_s : value)]
    end
  end

  # What a provider's `canonicalize` is given, which is also its description of the type.
  class ProviderContext
    include Quiet

    attr_reader :definition

    def initialize(definition) = (@definition = definition)
    def type = self
    def name = definition[:name]
    def attributes = definition[:attributes]
    def ensurable? = attributes.key?(:ensure)
    def feature?(name) = !!definition[:features]&.include?(name)
    def namevars = attributes.select { |_, options| (options[:behaviour] || options[:behavior]) == :namevar }.keys
    def device = BunrakuAgent.ask_machine
    def transport = BunrakuAgent.ask_machine

    def provider
      @provider ||= begin
        constant = name.to_s.split('_').map(&:capitalize).join
        Puppet::Provider.const_set(constant, Module.new) unless Puppet::Provider.const_defined?(constant, false)
        file = BunrakuAgent.provider_files(name).find { |path| path.end_with?("/#{name}.rb") }
        file && !BunrakuAgent.try_file(file).nil? ? Puppet::Provider.const_get(constant, false).const_get(constant, false).new : :unknown
      end
      @provider == :unknown ? BunrakuAgent.ask_machine : @provider
    end
  end

  module TypedResource
    def name = title
    def context = self.class.context
    def my_provider = context.provider

    def initialize(given)
      return super unless given.is_a?(Puppet::Resource)

      @catalog = given.catalog
      values = given.to_hash
      given.sensitive_parameters.each do |name|
        values[name] = Puppet::Pops::Types::PSensitiveType::Sensitive.new(values[name]) if values.key?(name)
      end
      if context.feature?('canonicalize') && BunrakuAgent.trial.complete?
        BunrakuAgent.trial.check(nil) { values = my_provider.canonicalize(context, [values]).first }
        BunrakuAgent.trial.stop_unless_sound
      end
      values[:title] ||= values.delete(:name) || given.title unless context.attributes.key?(:name)
      super(values)
    end

    def validate
      missing = context.attributes.keys.select do |name|
        kind = self.class.attrclass(name)
        kind.bunraku_options[:behaviour] == :parameter && value(name).nil? && !kind.bunraku_type.to_s.start_with?('Optional')
      end
      raise Puppet::ResourceError, "it needs a value for #{missing.join(', ')}" unless missing.empty?
    end
  end

  def self.add_typed_attribute(type, name, options)
    options = options.merge(behaviour: options[:behaviour] || options[:behavior])
    made = if %i[namevar parameter read_only].include?(options[:behaviour])
             type.newparam(name.to_sym, parent: TypedParameter, namevar: options[:behaviour] == :namevar)
           else
             type.newproperty(name.to_sym, parent: TypedProperty)
           end
    made.bunraku_options = options
    default = options[:default]
    return if default.nil? || options[:behaviour] == :read_only

    made.defaultto { default == true || default == false ? default.to_s.to_sym : default.dup }
  end
end

def (Puppet::ResourceApi).register_type(definition)
  context = BunrakuAgent::ProviderContext.new(definition)
  Puppet::Type.newtype(definition[:name].to_sym) do
    include BunrakuAgent::TypedResource
    definition[:attributes].each { |name, options| BunrakuAgent.add_typed_attribute(self, name, options) }

    patterns = definition[:title_patterns]&.map do |entry|
      pattern = Regexp.new(entry[:pattern])
      [pattern, pattern.names.map { |name| [name.to_sym] }]
    end
    define_singleton_method(:title_patterns) { patterns || [[/(.*)/m, [[context.namevars.first]]]] }
    define_singleton_method(:context) { context }
    define_singleton_method(:type_definition) { context }

    %i[autorequire autosubscribe autobefore autonotify].each do |rule|
      definition[rule]&.each do |type, titles|
        send(rule, type.downcase.to_sym) do
          [titles].flatten.map { |title| title.is_a?(String) && title.start_with?('$') ? self[title[1..]] : title }.flatten
        end
      end
    end
  end
end
