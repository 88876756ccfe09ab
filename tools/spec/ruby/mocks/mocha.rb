# Mocha's words for the same mocks.

module ::RSpec::Mocks
  class Stub
    alias returns and_return
    alias raises and_raise
    alias yields and_yield

    def at_least_once = at_least(1)
    def at_most_once = at_most(1)
    def times(count = nil) = count ? exactly(count) : self
  end

  AnyInstance = Struct.new(:mocked_class)

  class ::Object
    def stubs(name) = mocha(name, false)
    def expects(name) = mocha(name, true)

    private

    def mocha(name, is_expected)
      receive = name.is_a?(Hash) ? ReceiveMessages.new(name) : Receive.new(name, nil)
      receive.set_up(is_a?(AnyInstance) ? mocked_class : singleton_class, is_expected, nil)
    end
  end

  class ::Class
    def any_instance = AnyInstance.new(self)
  end

  module ExampleMethods
    def stub(*arguments) = double(*arguments)
    def stub_everything(*arguments) = spy(*arguments)
    def regexp_matches(pattern) = pattern
    def is_a(kind) = kind_of(kind)

    def mock(*arguments)
      answers = arguments.last.is_a?(Hash) ? arguments.pop : {}
      double(*arguments).tap { |it| it.expects(answers) }
    end
  end
end
