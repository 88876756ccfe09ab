# Catalogs and resources for specs that look into them, and the matchers of catalogs.

module ::RSpec::Puppet
  # The value of a relationship, which in Puppet is an object.
  module Reference
    def type = self[/\A[^\[]*/]
    def title = self[/\[(.*)\]\z/m, 1]
    def to_s = String.new(self)
    def ref = to_s
    def ==(other) = super && (other.is_a?(Reference) || Native.unsupported('whether a relationship was written as a string'))
  end

  class Resource
    include Partial

    attr_reader :type, :title, :parameters, :sensitive_parameters, :tags, :file, :line, :exported

    def initialize(namevar, *parts)
      @namevar = namevar
      @type, @title, @parameters, @sensitive_parameters, @tags, @file, @line, @exported = parts
      parameters.values_at(:before, :notify, :require, :subscribe).flatten.grep(String) { |text| text.extend(Reference) }
    end

    def [](name) = parameters[name.to_s.downcase == 'name' ? @namevar : name.to_s.downcase.to_sym]
    def to_hash = parameters.dup
    def ref = "#{type}[#{title}]"
    def name = "#{type}/#{title}"
    def inspect = "#{ref}#{parameters.inspect}"
    def tagged?(*wanted) = wanted.any? { |tag| tags.include?(tag.to_s.downcase) }
    def class? = type == 'Class'
    def to_json(*) = Native.unsupported('one resource as JSON')
    def has_key?(name) = parameters.key?(name)
    def keys = parameters.keys
    def each(&block) = parameters.each(&block)
    alias to_s ref
    alias to_ref ref
    alias exported? exported
    alias include? has_key?
  end

  # Specs make one to learn whether the agent refuses a value.
  class AgentCatalog
    include Partial
  end

  class Catalog
    include Partial

    attr_reader :compiled

    def initialize(compiled) = @compiled = compiled
    def resource(type, title = nil) = compiled.find(type.to_s, title&.to_s)&.then { |index| at(index) }
    def resources = Array.new(compiled.size) { |index| at(index) }
    def resource_refs = resources.map(&:ref)
    def resource_keys = resources.map { |resource| [resource.type, resource.title] }
    def classes = compiled.classes
    def tags = compiled.tags
    def name = compiled.name
    def inspect = '#<Puppet::Resource::Catalog>'
    def to_ral = compiled.validate(false).then { AgentCatalog.new }
    def to_json(*) = compiled.json
    def to_data_hash = JSON.parse(to_json)
    alias vertices resources
    alias to_a resources

    def self.of(subject) = subject.is_a?(Catalog) ? subject : subject.call

    private

    def at(index) = (@resources ||= {})[index] ||= Resource.new(*compiled.resource(index))
  end

  class Contain
    RELATIONS = {
      that_notifies: 'that notifies', that_subscribes_to: 'that subscribes to',
      that_requires: 'that requires', that_comes_before: 'that comes before'
    }.freeze

    def initialize(type, title)
      @type = type
      @title = title.to_s
      @with = []
      @without = []
      @relations = []
    end

    def with(parameters = nil, *) = tap { @with.concat(parameters.to_a) }
    def without(names = nil, *) = tap { @without.concat(Array(names)) }
    def only_with(parameters) = with(parameters).tap { @count = (@count || 0) + parameters.compact.size }
    RELATIONS.each_key { |name| define_method(name) { |references| tap { Array(references).each { |it| @relations << [name, it.to_s] } } } }

    def method_missing(name, *values)
      if name.start_with?('with_') then @with << [name[5..], values.first]
      elsif name.start_with?('without_') then @without << [name[8..], values.first]
      elsif name.start_with?('only_with_') then only_with(name[10..] => values.first)
      else super
      end
      self
    end

    def matches?(subject)
      @compiled = Catalog.of(subject).compiled
      @compiled.check(@type, @title, @with, @without, @count, @relations, false).nil?
    end

    def failure_message = @compiled.check(@type, @title, @with, @without, @count, @relations, true)
    def original_message = "expected that the catalogue would #{description}"
    def error = nil
    def failure_message_when_negated = "expected the catalog not to #{description}#{@compiled.whereabouts(@type, @title)}"

    def description
      details = @with.map { |name, value| phrase(name, value, '=') } + @without.map { |name, value| phrase(name, value, '!') }
      words = details.empty? ? '' : " with #{details.join(', ')}"
      @relations.each { |name, reference| words += " #{RELATIONS[name]} #{reference}" }
      "contain #{@type}[#{@title}]#{words}"
    end

    private

    def phrase(name, value, sign)
      return "#{name} undefined" if value.nil?
      return "content #{'not ' if sign == '!'}as given" if value.is_a?(String) && name.to_s == 'content'

      "#{name} #{sign}#{value.is_a?(Regexp) ? '~' : '>'} #{value.inspect}"
    end
  end

  # Unlike `raise_error`, `and_raise_error` takes no matcher for the message: it compares as text.
  def self.words(expected) = expected.nil? || expected.is_a?(Regexp) ? expected : expected.to_s

  class Compile
    attr_reader :error

    def with_all_deps = tap { @checks_references = true }
    def and_raise_error(message) = tap { @expected = ::RSpec::Matchers::ExpectedError.new(nil, ::RSpec::Puppet.words(message)) }
    def description = @expected ? "fail to compile with #{@expected}" : 'compile into a catalogue without dependency cycles'
    def failure_message_when_negated = "expected the code not to #{description}"

    def matches?(subject)
      @fault = subject.call.compiled.validate(@checks_references)
      @fault.nil? && @expected.nil?
    rescue ::Puppet::Error => e
      @error = e
      !@expected.nil? && @expected === e
    end

    def original_message
      return "error during compilation: #{error.message}" if error

      @fault ? "dependency cycles found: #{@fault}" : "expected that the catalogue would #{description}"
    end

    def failure_message
      found = @fault || (@error && Bunraku.explain(@error))
      @expected ? "expected #{@expected}, but #{found ? "got #{found}" : 'the code compiles'}" : found
    end
  end

  class Count
    def initialize(type, count)
      @type = type
      @expected = count.to_i
    end

    def matches?(subject) = (@actual = subject.call.compiled.count(@type)) == @expected
    def description = "contain exactly #{[@expected, @type].compact.join(' ')} resource#{'s' unless @expected == 1}"
    def failure_message = "expected the catalog to #{description}, but it has #{@actual}"
    def failure_message_when_negated = "expected the catalog not to #{description}"
  end

  class AllowValue
    def initialize(values) = @values = values
    def error = @errors.first
    def original_message = "expected that the type alias would #{description} but it raised the error #{@errors.map(&:message).join(', ')}"
    def description = "match value#{'s' unless @values.size == 1} #{::RSpec::Matchers.list(@values)}"
    def failure_message = @errors.map { |error| Bunraku.explain(error) }.join("\n")
    def failure_message_when_negated = "expected the type not to #{description}"

    def matches?(subject)
      @errors = @values.filter_map do |value|
        subject.call(value) && nil
      rescue ::Puppet::Error => e
        e
      end
      @errors.empty?
    end
  end

  module ManifestMatchers
    TYPES = Hash.new { |known, name| known[name] = name.split('__').map(&:capitalize).join('::') }

    def compile = Compile.new
    def have_resource_count(count) = Count.new(nil, count)
    def have_class_count(count) = Count.new('Class', count)
    def include_class(name) = ::RSpec::Matchers::Simple.new('include the class', name) { |subject| subject.call.classes.include?(name) }

    def have_unique_values_for_all(type, attribute)
      ::RSpec::Matchers::Simple.new('have unique values for', type, attribute) do |subject|
        values = subject.call.resources.select { |it| it.type == type.capitalize }.map { |it| it[attribute] }
        values.uniq.size == values.size
      end
    end

    def method_missing(name, *arguments, &block)
      return Contain.new(TYPES[name[8..]], arguments.first) if name.start_with?('contain_')
      return Contain.new(TYPES[name[7..]], arguments.first) if name.start_with?('create_')
      return Count.new(TYPES[$1 || name.to_s], arguments.first) if name =~ /\Ahave_(?:(.+)_resource|.+)_count\z/

      super
    end
  end
end
