# XPath: paths, unions, and predicates that compare texts, counts and positions.
module ::REXML
  class XPath
    include Partial

    class << self
      def first(...) = match(...).first
      def each(*arguments, &block) = match(*arguments).each(&block)

      def match(node, path = nil, namespaces = nil, variables = {})
        Native.unsupported('an XPath query on a list of nodes') if node.is_a?(Array)
        return [] if node.nil?

        result = Query.new(path || '*', namespaces, variables).compile.call(node, 1, 1)
        result.is_a?(Array) ? result : [result]
      end
    end
  end

  # Turns the text of a query into a function of a node, its position and the number of its peers.
  class Query
    NAME = /[[:alpha:]_][[:alnum:]_.-]*/
    AXES = {
      'self' => ->(node) { [node] },
      'child' => ->(node) { node.parent? ? node.children.grep_v(XMLDecl) : [] },
      'parent' => ->(node) { [node.is_a?(Attribute) ? node.element : node.parent].compact },
      'attribute' => ->(node) { node.is_a?(Element) ? node.attributes.values : [] },
      'descendant' => ->(node) { AXES['child'][node].flat_map(&AXES['descendant-or-self']) },
      'descendant-or-self' => ->(node) { [node] + AXES['descendant'][node] }
    }.freeze
    KINDS = { 'node' => Object, 'text' => Text, 'comment' => Comment }.freeze

    def initialize(text, namespaces, variables)
      @input = StringScanner.new(text)
      @namespaces = namespaces
      @variables = variables
    end

    def compile = either.tap { expect(/\z/) }

    private

    def refuse = Native.unsupported("the XPath query `#{@input.string}`")
    def take(pattern) = @input.skip(/\s*/) && @input.scan(pattern)
    def expect(pattern) = take(pattern) || refuse
    def constant(value) = ->(*) { value }

    # Operands with operators between them. The block gets an operator and the values of both sides.
    def chain(operand, operators, left = send(operand), &combine)
      return left unless (operator = take(operators))

      right = send(operand)
      chain(operand, operators, ->(*at) { combine.call(operator, left.call(*at), right.call(*at)) }, &combine)
    end

    def either = chain(:both, /or\b/) { |_, left, right| true?(left) || true?(right) }
    def both = chain(:comparison, /and\b/) { |_, left, right| true?(left) && true?(right) }
    def comparison = chain(:union, /!=|[<>]=?|=/) { |operator, left, right| compare(operator, left, right) }
    def union = chain(:operand, /\|/) { |_, left, right| [left, right].all?(Array) ? left | right : refuse }

    def operand
      if take(/"([^"]*)"|'([^']*)'/) then constant(@input[1] || @input[2])
      elsif take(/\d+(\.\d+)?/) then constant(@input[0].to_f)
      elsif take(/\$(#{NAME})/o) then constant(@variables.fetch(@input[1]) { refuse }.then { |value| value.is_a?(String) ? value : refuse })
      elsif take(/\(/) then either.tap { expect(/\)/) }
      elsif take(/(?!(?:node|text|comment)\()(#{NAME})\(/o) then call(@input[1])
      else path
      end
    end

    def call(name)
      arguments = []
      until take(/\)/)
        expect(/,/) unless arguments.empty?
        arguments << either
      end
      ->(*at) { function(name, arguments.map { |argument| argument.call(*at) }, *at) }
    end

    def function(name, arguments, node, position, count)
      case [name, *arguments]
      in ['position'] then position
      in ['last'] then count
      in ['count', Array => nodes] then nodes.size
      in ['not', value] then !true?(value)
      in ['name'] if node.is_a?(Namespace) then node.expanded_name
      in ['local-name'] if node.is_a?(Namespace) then node.name
      in ['string', value] then string(value)
      in ['contains', whole, part] then string(whole).include?(string(part))
      in ['starts-with', whole, part] then string(whole).start_with?(string(part))
      else refuse
      end
    end

    def path
      is_absolute = @input.check(%r{/})
      steps = is_absolute ? [] : [step]
      while (slashes = take(%r{//?}))
        steps << AXES['descendant-or-self'] if slashes == '//'
        steps << step unless @input.string == '/'
      end
      lambda do |node, *|
        node = (node.is_a?(Attribute) ? node.element : node.parent || node).root_node if is_absolute
        steps.inject([node]) { |nodes, step| nodes.size == 1 ? step[nodes.first] : in_order(nodes.flat_map(&step)) }
      end
    end

    # A function from a node to the nodes that the step leads to.
    def step
      return AXES[@input[0] == '.' ? 'self' : 'parent'] if take(/\.\.?/)

      axis = take(/@/) ? 'attribute' : take(/([a-z-]+)::/) ? @input[1] : 'child'
      reach = AXES.fetch(axis) { refuse }
      test = node_test(axis == 'attribute' ? Attribute : Element)
      predicates = []
      while take(/\[/)
        # Later versions of REXML count in another way from the second predicate on.
        refuse if RUBY_VERSION >= '4' && predicates.any? && @input.check(/[^\]]*position\(/)
        predicates << either.tap { expect(/\]/) }
      end
      ->(node) { predicates.inject(reach[node].grep(test)) { |nodes, predicate| filter(nodes, predicate) } }
    end

    def node_test(kind)
      return KINDS[@input[1]] if take(/(node|text|comment)\(\)/)
      return ->(node) { node.is_a?(kind) && !node.is_a?(Document) } if take(/\*/)

      expect(/(?:(#{NAME}):)?(#{NAME})/o)
      prefix = @input[1] || ''
      name = @input[2]
      ->(node) { node.is_a?(kind) && node.name == name && in_namespace?(node, prefix) }
    end

    # Without a table of namespaces, a prefix means what it means at the node.
    def in_namespace?(node, prefix)
      return node.prefix.empty? if prefix.empty? && node.is_a?(Attribute)

      node.namespace == (@namespaces ? @namespaces[prefix] || '' : node.namespace(prefix))
    end

    def filter(nodes, predicate)
      nodes.select.with_index(1) do |node, position|
        value = predicate.call(node, position, nodes.size)
        value.is_a?(Numeric) ? value == position : true?(value)
      end
    end

    def in_order(nodes) = nodes.uniq(&:object_id).each_with_index.sort_by { |node, index| [place(node), index] }.map(&:first)

    def place(node)
      return place(node.element) if node.is_a?(Attribute)

      @places ||= {}.compare_by_identity
      node.parent&.each_with_index { |child, index| @places[child] = index } unless @places.key?(node)
      node.parent ? place(node.parent) << @places[node] : []
    end

    def true?(value) = ![false, 0, '', []].include?(value)

    def string(value)
      case value
      when String then value
      when Array then value.empty? ? '' : string(value.first)
      when Element then AXES['descendant'][value].grep(Text).join
      when Attribute then value.value
      when Text then value.to_s
      else refuse
      end
    end

    def compare(operator, left, right)
      return left.any? { |node| compare(operator, string(node), right) } if left.is_a?(Array)
      return right.any? { |node| compare(operator, left, string(node)) } if right.is_a?(Array)

      sides = [left, right]
      sides.map! { |side| number(side) } unless operator.match?(/\A!?=/) && sides.all?(String)
      sides.first.public_send(operator == '=' ? :== : operator, sides.last)
    end

    def number(value)
      return value if value.is_a?(Numeric)

      string(value).match?(/\A\s*-?(\d+(\.\d*)?|\.\d+)\s*\z/) ? value.to_f : Float::NAN
    end
  end
  private_constant :Query
end
