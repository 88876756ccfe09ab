# Replaced methods, and what is expected of them. All of it lasts for one example.

module ::RSpec::Mocks
  class MockExpectationError < Exception; end

  # Which calls are meant, how many of them, and what they do.
  class Stub
    COUNTS = ::RSpec::Matchers::COUNTS

    attr_reader :name

    def initialize(name, is_expected, block)
      @name = name.to_sym
      @is_expected = is_expected
      @range = 1..1 if is_expected
      @action = block
      @calls = 0
    end

    def with(*arguments, &block)
      raise ArgumentError, '`with` needs an argument: `no_args` stands for none' if arguments.empty?

      @arguments = arguments
      chained(block)
    end

    def exactly(count, &block) = counted(COUNTS.fetch(count, count).then { |it| it..it }, block)
    def at_least(count, &block) = counted(COUNTS.fetch(count, count).., block)
    def at_most(count, &block) = counted(0..COUNTS.fetch(count, count), block)
    def never = exactly(0)
    def times(&block) = chained(block)
    alias time times
    COUNTS.each { |word, count| define_method(word) { |&block| exactly(count, &block) } }

    def and_return(*values) = chained(proc { values.size > 1 ? values.shift : values.first })
    def and_raise(*error) = chained(proc { raise(*error) })
    def and_throw(*thrown) = chained(proc { throw(*thrown) })
    def and_invoke(*procs) = chained(proc { |*arguments| (procs.size > 1 ? procs.shift : procs.first).call(*arguments) })
    def and_call_original = tap { @wrapper = proc { |original, *arguments, **keywords, &block| original.call(*arguments, **keywords, &block) } }
    def and_wrap_original(&wrapper) = tap { @wrapper = wrapper }
    def and_yield(*values) = tap { (@yields ||= []) << values }
    def respond_to_missing?(*) = false
    def method_missing(name, *) = Native.unsupported("`#{name}` of a mock")

    def expected? = @is_expected
    def used_up? = @range&.end && @calls >= @range.end && @range.end.positive?
    def allows?(count) = (@range || (1..)).cover?(count)
    def chained(block) = tap { @action = block || @action }

    def takes?(given)
      return true unless @arguments
      return given.empty? if NO_ARGUMENTS.equal?(@arguments.first)

      at = @arguments.index { |argument| ANY_ARGUMENTS.equal?(argument) }
      wanted = @arguments.dup
      wanted[at, 1] = given[at, [given.size - wanted.size + 1, 0].max] || [] if at
      ::RSpec::Matchers.fit?(wanted, given)
    end

    # The block gives the method that has been replaced.
    def call(arguments, keywords, block)
      @calls += 1
      complain if @range&.end && @calls > @range.end
      return @wrapper.call(yield, *arguments, **keywords, &block) if @wrapper

      yielded = @yields&.map { |values| block.call(*values) }&.last
      @action ? @action.call(*arguments, **keywords, &block) : yielded
    end

    def verify = !expected? || allows?(@calls) || complain
    def to_s = "#{name}#{"(#{::RSpec::Matchers.list(@arguments)})" if @arguments}"

    private

    def complain
      times = @range.begin == @range.end ? @range.end : @range
      raise MockExpectationError, "expected #{times} call(s) of `#{self}`, but there were #{@calls}"
    end

    def counted(range, block)
      @range = range
      chained(block)
    end
  end

  # One method of one class, which is often the singleton class of an object.
  class Replacement
    attr_reader :stubs, :calls

    def initialize(owner, name)
      @owner = owner
      @name = name
      @stubs = []
      @calls = []
      @is_private = owner.private_method_defined?(name)
      @original = owner.instance_method(name) if @is_private || owner.method_defined?(name)
      replacement = self
      owner.define_method(name) { |*arguments, **keywords, &block| replacement.call(self, arguments, keywords, block) }
    end

    def call(receiver, arguments, keywords, block)
      given = keywords.empty? ? arguments : [*arguments, keywords]
      calls << given
      fitting = stubs.reverse.select { |stub| stub.takes?(given) }
      stub = fitting.find { |it| it.expected? && !it.used_up? } || fitting.find { |it| !it.expected? } || fitting.first
      return stub.call(arguments, keywords, block) { original_of(receiver) } if stub

      raise MockExpectationError, "`#{@name}` was called with (#{::RSpec::Matchers.list(given)}), and not as #{stubs.join(' or ')}"
    end

    # Whether it stands in for something of Puppet's or Ruby's own, and was never called. Puppet's
    # functions could have called it, and bunraku's do not.
    def unheard?
      is_native = @original && !@original.source_location&.first&.start_with?('/')
      is_native && calls.empty? && (stubs.none?(&:expected?) || @owner.inspect.include?('Puppet'))
    end

    def restore
      return @owner.remove_method(@name) unless @original&.owner == @owner

      @owner.define_method(@name, @original)
      @owner.send(:private, @name) if @is_private
    end

    private

    def original_of(receiver)
      @original&.bind(receiver) || proc { |*arguments, &block| receiver.__send__(:method_missing, @name, *arguments, &block) }
    end
  end

  class Space
    # Whether a compile could come upon something that this example has replaced.
    attr_accessor :affects_compiles

    def initialize
      @replacements = {}
      @undoings = []
    end

    def add(owner, stub)
      # Specs are run as root from the start, and nothing outside a spec knows a double.
      @affects_compiles = true unless stub.name == :root? || owner <= Double
      (@replacements[[owner, stub.name]] ||= Replacement.new(owner, stub.name)).stubs << stub
      ::RSpec::Puppet::Mocks.expose_files if owner == ::Puppet::FileSystem.singleton_class
      stub
    end

    def find(owner, name) = @replacements[[owner, name.to_sym]]
    def named(name) = @replacements.each_value.select { |replacement| replacement.stubs.first.name == name }
    def verify = @replacements.each_value { |replacement| replacement.stubs.each(&:verify) }
    def unheard = @replacements.each_value.find(&:unheard?)&.stubs&.first
    def on_reset(&undoing) = @undoings << undoing

    def reset
      @affects_compiles = false
      @replacements.shift.last.restore until @replacements.empty?
      @undoings.pop.call until @undoings.empty?
    end
  end

  Settings = Struct.new(:verify_partial_doubles, :verify_doubled_constant_names, :syntax, :allow_message_expectations_on_nil)

  class << self
    def space = @space ||= Space.new
    def configuration = @configuration ||= Settings.new
    def setup = nil
    def verify = space.verify
    def teardown = space.reset
  end

  # Both syntaxes are always on.
  Syntax = ::RSpec::Core::Ignored.new
end
