# The attributes of an element.
module ::REXML
  class Attribute
    include Partial
    include Node
    include Namespace
    attr_reader :element

    # The text is already escaped.
    def initialize(name, text = nil, element = nil)
      if name.is_a?(Attribute)
        self.name = name.expanded_name
        @value = name.value
        @element = text.is_a?(Element) ? text : name.element
      else
        self.name = name
        @text = text.to_s
        @element = element
      end
    end

    def node_type = :attribute
    def namespace(wanted = prefix) = wanted.empty? ? '' : element.namespace(wanted)
    def ==(other) = other.is_a?(Attribute) && other.name == name && other.value == value
    def hash = [name, value].hash
    def clone = Attribute.new(self)
    def remove = element&.attributes&.delete(self)
    def write(output, _indent = -1) = output << to_string
    def inspect = to_string
    def xpath = "#{element.xpath}/@#{expanded_name}"

    # Reading the value forgets how it was spelled, so `&#65;` is written as `A` from then on.
    def value = @value ||= Escaping.unescape(@text)
    def to_s = @value ? Escaping.escape(@value) : @text

    def element=(element)
      Escaping.check(@text) unless @value
      @element = element
    end

    def to_string
      quote = element&.context&.[](:attribute_quote) == :quote ? '"' : "'"
      "#{expanded_name}=#{quote}#{to_s.gsub(quote, Escaping::ENTITIES)}#{quote}"
    end
  end

  # A hash from the name without its prefix to the attribute.
  class Attributes < Hash
    def initialize(element) = @element = element
    def [](name) = get_attribute(name)&.value
    def to_a = enum_for(:each_attribute).to_a
    def each_attribute(&block) = block ? each_value(&block) : enum_for(__method__)
    def each = block_given? ? each_attribute { |one| yield [one.expanded_name, one.value] } : enum_for(:each)
    def add(attribute) = self[attribute.name] = attribute
    def prefixes = values.select { |one| one.prefix == 'xmlns' }.map(&:name)
    def namespaces = values.select { |one| [one.prefix, one.name].include?('xmlns') }.to_h { |one| [one.name, one.value] }
    def get_attribute_ns(uri, name) = values.find { |one| one.name == name && one.namespace == uri }
    def delete_all(name) = values.select { |one| one.expanded_name == name }.each(&:remove)
    alias << add

    def get_attribute(name)
      fetch(name) { values.find { |one| one.expanded_name == name.to_s } if name.to_s.include?(':') }
    end

    def []=(name, value)
      return delete(get_attribute(name)) if value.nil?

      value = Attribute.new(name, Escaping.escape(value)) unless value.is_a?(Attribute)
      if fetch(value.name, value).prefix != value.prefix
        Native.unsupported("two XML attributes named `#{value.name}` with different prefixes")
      end
      value.element = @element
      store(value.name, value)
    end

    def delete(attribute)
      super(attribute.is_a?(Attribute) ? attribute.name : attribute.to_s.split(':').last)
      @element
    end
  end
end
