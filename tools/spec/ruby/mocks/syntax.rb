# `allow`, `receive`, doubles, and the matchers of arguments.

module ::RSpec::Mocks
  Simple = ::RSpec::Matchers::Simple
  NO_ARGUMENTS = Simple.new('no arguments')
  ANY_ARGUMENTS = Simple.new('any arguments')

  # Keeps the calls that are chained to `receive`, until it knows whose method is meant.
  class Receive
    def initialize(name, block)
      @name = name
      @block = block
      @chain = []
    end

    def respond_to_missing?(*) = false
    def method_missing(name, *arguments, &block) = tap { @chain << [name, arguments, block] }
    def description = "receive #{@name}"
    def stub(is_expected, block) = @chain.inject(Stub.new(@name, is_expected, block || @block)) { |stub, (name, arguments, given)| stub.send(name, *arguments, &given) }
    def set_up(owner, is_expected, block) = ::RSpec::Mocks.add(owner, stub(is_expected, block))
    def matches?(object, &block) = set_up(object.singleton_class, true, block)
    def does_not_match?(object, &block) = matches?(object, &block).never
  end

  class ReceiveMessages
    def initialize(answers) = @answers = answers
    def description = "receive #{@answers.keys.join(', ')}"
    def set_up(owner, is_expected, _) = @answers.each { |name, value| ::RSpec::Mocks.add(owner, Stub.new(name, is_expected, nil).and_return(value)) }
    def matches?(object) = set_up(object.singleton_class, true, nil)
  end

  class ReceiveChain < Receive
    def initialize(names, block)
      super(names.pop, block)
      @leading = names
    end

    def set_up(owner, is_expected, block)
      last = @leading.inject(owner) do |holder, name|
        Double.new(name).tap { |link| ::RSpec::Mocks.add(holder, Stub.new(name, is_expected, nil).and_return(link)) }.singleton_class
      end
      super(last, is_expected, block)
    end
  end

  class HaveReceived < Receive
    def description = "have received #{@name}"
    def matches?(object) = stub(true, nil).allows?(count(object))
    def does_not_match?(object) = count(object).zero?
    def failure_message = "`#{stub(true, nil)}` was called #{@count} time(s)"
    alias failure_message_when_negated failure_message

    def count(object)
      calls = ::RSpec::Mocks.space.find(object.singleton_class, @name)&.calls
      calls ||= object.calls_of(@name) if object.is_a?(Double) && object.null_object?
      raise MockExpectationError, "`#{@name}` has not been stubbed, so its calls are not known" unless calls

      wanted = stub(true, nil)
      @count = calls.count { |given| wanted.takes?(given) }
    end
  end

  # What `allow` and the two `any_instance_of` give.
  Target = Struct.new(:owner, :is_expected) do
    def to(receive, &block) = receive.set_up(owner, is_expected, block)
    def not_to(receive, &block) = to(receive, &block).never
    alias_method :to_not, :not_to
  end

  class Double
    def initialize(name = nil, answers = {})
      name, answers = nil, name if name.is_a?(Hash)
      @name = name
      ReceiveMessages.new(answers).set_up(singleton_class, false, nil)
    end

    def as_null_object = tap { @calls ||= [] }
    def null_object? = !@calls.nil?
    def calls_of(name) = @calls.select { |called, _| called == name }.map(&:last)
    def inspect = "#<Double #{@name.inspect}>"
    def respond_to_missing?(name, _) = null_object? && !name.start_with?('to_')

    def method_missing(name, *arguments)
      raise MockExpectationError, "#{inspect} did not expect a call of `#{name}`" unless null_object?

      tap { @calls << [name, arguments] }
    end
  end

  def self.add(owner, stub)
    model = owner <= Double ? owner.instance_variable_get(:@model) : (owner if configuration.verify_partial_doubles)
    # The real class may have a method that the one here lacks.
    is_known = !model || model.method_defined?(stub.name) || model.private_method_defined?(stub.name)
    Native.unsupported("a verified mock of `#{stub.name}`") unless is_known
    space.add(owner, stub)
  end

  module ArgumentMatchers
    def anything = Simple.new('anything') { true }
    def any_args = ANY_ARGUMENTS
    def no_args = NO_ARGUMENTS
    def boolean = Simple.new('a boolean') { |actual| [true, false].include?(actual) }
    def kind_of(kind) = Simple.new('a kind of', kind) { |actual| actual.is_a?(kind) }.as_phrase
    def instance_of(kind) = Simple.new('an instance of', kind) { |actual| actual.instance_of?(kind) }
    def duck_type(*names) = ::RSpec::Matchers::EachOf.new('respond to', *names) { |actual, name| actual.respond_to?(name) }
    def hash_including(*parts) = Simple.new('a hash including', *parts) { |actual| actual.is_a?(Hash) && ::RSpec::Matchers::Include.new(*parts) === actual }
    def hash_excluding(*parts) = Simple.new('a hash excluding', *parts) { |actual| !(hash_including(*parts) === actual) }
    def array_including(*parts) = Simple.new('an array including', *parts) { |actual| ::RSpec::Matchers::Include.new(*parts.flatten(1)) === actual }
    alias hash_not_including hash_excluding
  end

  module ExampleMethods
    include ArgumentMatchers

    def allow(object) = Target.new(object.singleton_class, false)
    def allow_any_instance_of(kind) = Target.new(kind, false)
    def expect_any_instance_of(kind) = Target.new(kind, true)
    def receive(name, &block) = Receive.new(name, block)
    def receive_messages(answers) = ReceiveMessages.new(answers)
    def have_received(name, &block) = HaveReceived.new(name, block)
    def double(*arguments) = Double.new(*arguments)
    def spy(*arguments) = double(*arguments).as_null_object
    def instance_double(kind, *arguments) = verified_double(kind, arguments, &:itself)
    def class_double(kind, *arguments) = verified_double(kind, arguments, &:singleton_class)
    def object_double(object, *arguments) = verified_double(object.singleton_class, arguments, &:itself)
    def instance_spy(...) = instance_double(...).as_null_object
    def class_spy(...) = class_double(...).as_null_object

    def receive_message_chain(*names, &block)
      return ReceiveChain.new(names.join('.').split('.'), block) unless names.last.is_a?(Hash)

      name, value = names.pop.first
      receive_message_chain(*names, name).and_return(value)
    end

    def stub_const(path, value)
      *outer, name = path.delete_prefix('::').split('::')
      owner = outer.inject(Object) { |parent, part| parent.const_defined?(part, false) ? parent.const_get(part) : stub_const("#{parent}::#{part}".delete_prefix('Object::'), Module.new) }
      hide_const_of(owner, name)
      ::RSpec::Mocks.space.on_reset { owner.send(:remove_const, name) }
      owner.const_set(name, value)
    end

    def hide_const(path)
      outer, _, name = path.delete_prefix('::').rpartition('::')
      hide_const_of(outer.empty? ? Object : Object.const_get(outer), name) if Object.const_defined?(path)
    end

    private

    def verified_double(kind, arguments)
      model = kind.is_a?(Module) ? kind : Object.const_defined?(kind) && Object.const_get(kind)
      made = double(kind.to_s)
      made.singleton_class.instance_variable_set(:@model, yield(model)) if model
      made.tap { made.stub(arguments.last) if arguments.last.is_a?(Hash) }
    end

    def hide_const_of(owner, name)
      ::RSpec::Mocks.space.affects_compiles = true
      return unless owner.const_defined?(name, false)

      old = owner.send(:remove_const, name)
      ::RSpec::Mocks.space.on_reset { owner.const_set(name, old) }
    end
  end

  # The older syntax, which every object has.
  class ::BasicObject
    def should_receive(name, &block) = Receive.new(name, block).matches?(self)
    def should_not_receive(name, &block) = should_receive(name, &block).never

    def stub(name, &block)
      (name.is_a?(::Hash) ? ReceiveMessages.new(name) : Receive.new(name, block)).set_up(singleton_class, false, nil)
    end
  end
end
