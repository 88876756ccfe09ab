# An element, and the view of the elements in it.
module ::REXML
  class Element < Parent
    include Namespace
    attr_reader :attributes, :elements
    attr_accessor :context

    def initialize(name = 'UNDEFINED', parent = nil, context = nil)
      @elements = Elements.new(self)
      @attributes = Attributes.new(self)
      @context = name.is_a?(Element) ? name.context : context
      self.name = name.is_a?(Element) ? name.expanded_name : name
      name.attributes.each_attribute { |one| attributes << one.clone } if name.is_a?(Element)
      super(parent)
    end

    def node_type = :element
    def clone = self.class.new(self)
    def inspect = "<#{@expanded_name}#{attributes.to_a.map { |one| " #{one.to_string}" }.join}#{size > 0 ? '> ... </>' : '/>'}"
    def root_node = parent ? parent.root_node : self
    def root = parent.nil? || parent.is_a?(Document) ? self : parent.root
    def document = root.parent
    def [](key) = key.is_a?(String) || key.is_a?(Symbol) ? attributes[key.to_s] : super

    def xpath
      return expanded_name unless parent

      twins = parent.grep(Element).select { |other| other.expanded_name == expanded_name }
      "#{parent.xpath}/#{expanded_name}#{"[#{twins.index(self) + 1}]" if twins.size > 1}"
    end

    def write(output = $stdout, indent = -1, transitive = false, ie_hack = false)
      Native.unsupported('the transitive formatter of REXML') if transitive && indent > -1
      (indent > -1 ? Formatters::Pretty.new(indent, ie_hack) : Formatters::Default.new(ie_hack)).write(self, output)
    end

    def raw = context_covers(:raw)
    def ignore_whitespace_nodes = context_covers(:ignore_whitespace_nodes)
    def whitespace = context_covers(:respect_whitespace) != false && !context_covers(:compress_whitespace)

    def prefixes = (parent&.prefixes || []) | attributes.prefixes
    def namespaces = (parent&.namespaces || {}).merge(attributes.namespaces)

    def namespace(wanted = nil)
      key = (wanted || prefix).then { |name| name.start_with?('xmlns') ? name : "xmlns:#{name}".chomp(':') }
      attributes[key] || parent&.namespace(key) || ('' if key == 'xmlns')
    end

    def add_namespace(prefix, uri = nil)
      tap { attributes[uri ? "xmlns:#{prefix.delete_prefix('xmlns:')}" : 'xmlns'] = uri || prefix }
    end

    def has_elements? = !elements.empty?
    def each_element(path = nil, &block) = elements.each(path, &block)
    def get_elements(path) = elements.to_a(path)
    def delete_element(which) = elements.delete(which)
    def next_element = parent&.children&.drop(index_in_parent)&.grep(Element)&.first
    def previous_element = parent&.children&.take(index_in_parent - 1)&.grep(Element)&.last
    def find_first_recursive = XPath.match(self, './/*').find { |element| yield element }

    def each_recursive(&block)
      elements.each do |element|
        yield element
        element.each_recursive(&block)
      end
    end

    def add_element(element, values = nil)
      elements.add(element).tap { |added| added.add_attributes(values) if values.is_a?(Hash) }
    end

    def each_element_with_attribute(key, value = nil, most = 0, path = nil, &block)
      each_that(most, path, block) { |child| value.nil? ? child.attributes[key] : child.attributes[key] == value }
    end

    def each_element_with_text(text = nil, most = 0, path = nil, &block)
      each_that(most, path, block) { |child| text.nil? ? child.has_text? : child.text == text }
    end

    def has_text? = !text.nil?
    def text(path = nil) = get_text(path)&.value
    def get_text(path = nil) = path ? elements[path]&.get_text : @children.find { |child| child.is_a?(Text) }
    def texts = grep(Text).freeze
    def cdatas = grep(CData).freeze
    def comments = grep(Comment).freeze
    def instructions = grep(Instruction).freeze

    def text=(text)
      return get_text&.remove if text.nil?

      text = Text.new(text.to_s, whitespace, nil, raw) unless text.is_a?(Text)
      get_text&.replace_with(text) || add(text)
    end

    def add_text(text)
      return nil.tap { @children.last << text } if text.is_a?(String) && @children.last.is_a?(Text)

      add(text.is_a?(String) ? Text.new(text, whitespace, nil, raw) : text) if text
      self
    end

    def has_attributes? = !attributes.empty?
    def add_attribute(key, value = nil) = key.is_a?(Attribute) ? attributes << key : attributes[key] = value
    def add_attributes(pairs) = pairs.each { |key, value| attributes[key] = value }
    def delete_attribute(key) = attributes.get_attribute(key)&.remove

    def attribute(name, uri = nil)
      Native.unsupported('finding an XML attribute by its namespace') if uri
      attributes.get_attribute(name.to_s)
    end

    private

    # Whether a setting of the context holds for this element, or nil if it is not set.
    def context_covers(setting)
      names = context && context[setting]
      names == :all || names.include?(expanded_name) if names
    end

    def each_that(most, path, action, &test)
      found = elements.to_a(path).select(&test)
      (most > 0 ? found.first(most) : found).each(&action)
    end
  end

  # These count from 1.
  class Elements
    include Partial
    include Enumerable

    def initialize(element) = @element = element
    def parent = @element
    def to_a(path = nil) = (path ? XPath.match(parent, path) : parent.children).grep(Element)
    def size = to_a.size
    def empty? = parent.none?(Element)
    def index(element) = to_a.index(element)&.succ || -1
    def each(path = nil) = to_a(path).each { |element| yield element }
    def collect(path = nil) = to_a(path).map { |element| yield element }
    def delete(which) = which.is_a?(Element) ? parent.delete(which) : self[which]&.remove
    def delete_all(path) = to_a(path).each(&:remove)

    def inject(path = nil, start = nil, &block)
      start.nil? ? to_a(path).inject(&block) : to_a(path).inject(start, &block)
    end

    def [](index, name = nil)
      return XPath.first(parent, index) unless index.is_a?(Integer)
      raise "index (#{index}) must be >= 1" if index < 1

      to_a.select { |element| name.nil? || element.has_name?(name.delete(%q('"))) }[index - 1]
    end

    def []=(index, element)
      self[index]&.replace_with(element) || parent.add(element)
    end

    def add(element)
      element = Element.new(element) unless element.is_a?(Element)
      element.context = parent.context
      parent << element
    end
    alias << add
  end
end
