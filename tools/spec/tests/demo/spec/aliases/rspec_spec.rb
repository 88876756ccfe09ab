require 'spec_helper'

describe 'RSpec' do
  context 'passes' do
    before(:context) { @steps = [:context] }
    around { |example| (@order = [:around]) && example.run }
    before { @order << :before }
    let!(:eager) { @order << :let }
    subject(:numbers) { [3, 1, 2] }

    it { expect([@steps, @order]).to eq([[:context], %i[around before let]]) }
    it { is_expected.to contain_exactly(be > 2, 1, 2).and include(3) }
    it { expect(numbers).to all(be_an(Integer)).and start_with(3, 1) }
    it { expect({ a: { b: 'text' } }).to match(a: { b: /ex/ }) }
    it { expect({ a: 1, b: 2 }).to include(:b, a: 1) }
    it { expect([]).to be_empty }
    it { expect({ a: 1 }).to have_key(:a) }
    it { expect(6).to be_a_multiple_of(3).above(5) }
    it { expect { numbers << 4 }.to change(numbers, :size).by(1) }
    it { expect { print 'text' }.to output(/ex/).to_stdout }
    it { expect { raise KeyError, 'key' }.to raise_error(IndexError, 'key') }
    it { numbers.size.should == 3 }
    it('not at all', if: false) { raise }

    it 'with doubles' do
      thing = double('thing', name: 'a')
      allow(thing).to receive(:next).and_return(1, 2)
      expect([thing.name, thing.next, thing.next, thing.next]).to eq(['a', 1, 2, 2])
      expect(thing).to have_received(:next).exactly(3).times
    end

    it 'with a tag', speed: 'slow' do
      stub_const('Made::UP', 1)
      expect(Made::UP).to be(1)
    end

    it { expect(Gem.loaded_specs['puppet'].version.to_s).to eq(Puppet.version) }
    it { expect('abab').to include('ab').twice }
    it { expect(instance_double(String, size: 1).size).to be(1) }
    it { expect(Puppet::Parser::Functions.function(:demo_greet)).to eq('function_demo_greet') }
  end

  context 'fails' do
    it { expect([1, 2]).not_to include(1, 3) }
    it { expect(1).not_to be_empty }
    it { expect([1, 1]).to contain_exactly(1) }
    it { expect { 1 }.to eq(1) }
    it { expect { raise 'a' }.to raise_error('b') }
    it { expect(3).to be_a_multiple_of(3).above(5) }
    it { expect(double).to receive(:call) }
    it { double.tap { |thing| allow(thing).to receive(:call).with(1) }.call(2) }
    it { pending }

    context 'in a hook' do
      after { raise 'after' }
      it { expect(1).to eq(1) }
    end

    context 'in a hook of its group' do
      before(:all) { raise 'before' }
      it { expect(1).to eq(1) }
    end
  end

  context 'is pending' do
    it 'without a block'
    xit { raise }
    it { skip }
    it { pending.then { raise } }
  end

  context 'is unsupported' do
    after { $has_cleaned_up = true }

    it { instance_double(String, no_such: 1) }
  end

  context 'passes' do
    it('after the hook of an unsupported example') { expect($has_cleaned_up).to be(true) }
  end
end
