#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include "tuner/expression/expression.hpp"
#include "tuner/expression/spelling.hpp"

namespace gtune::expression {
namespace {

using Kind = Node::Kind;

/// A name, a keyword, an operator or a literal. The last token of a text is empty.
struct Token {
  std::string_view text;
  std::optional<Datum> literal;
};

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_in_name(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

Token number_at(std::string_view text) {
  const bool has_base = text.size() > 2 && text[0] == '0' && std::string_view{"xXbB"}.find(text[1]) < 4;
  std::size_t length = 1;
  for (; length < text.size(); ++length) {
    const bool is_sign =
        !has_base && (text[length] == '-' || text[length] == '+') && (text[length - 1] | ' ') == 'e';
    if (!is_in_name(text[length]) && text[length] != '.' && !is_sign) break;
  }
  text = text.substr(0, length);
  std::string digits{text.substr(has_base ? 2 : 0)};
  std::erase(digits, '_');
  const auto read = [&](auto number, auto... base) -> Token {
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number, base...);
    if (error == std::errc::result_out_of_range) throw Fault{fmt::format("{:.40} is past 64 bits", text)};
    if (error != std::errc{} || end != digits.data() + digits.size())
      throw Fault{fmt::format("'{:.40}' is not a number", text)};
    return {text, number};
  };
  if (has_base) return read(std::int64_t{}, (text[1] | ' ') == 'x' ? 16 : 2);
  return std::ranges::all_of(digits, is_digit) ? read(std::int64_t{}) : read(0.0);
}

Token word_at(std::string_view text) {
  const std::size_t end = text.find(text[0], 1);
  if (end == std::string_view::npos) throw Fault{"a quotation is not closed"};
  const std::string word{text.substr(1, end - 1)};
  if (word.find('\\') != std::string::npos) throw Fault{"a word cannot hold a backslash"};
  return {text.substr(0, end + 1), word};
}

Token token_at(std::string_view text) {
  if (is_digit(text[0]) || (text[0] == '.' && text.size() > 1 && is_digit(text[1]))) return number_at(text);
  if (text[0] == '\'' || text[0] == '"') return word_at(text);
  if (is_in_name(text[0])) {
    const std::string_view name{text.begin(), std::ranges::find_if_not(text, is_in_name)};
    if (name == "True" || name == "False") return {name, Datum::truth(name == "True")};
    return {name};
  }
  if (text.starts_with("&&") || text.starts_with("||")) throw Fault{"write 'and' for && and 'or' for ||"};
  for (const std::string_view pair : {"**", "//", "<<", ">>", "<=", ">=", "==", "!="}) {
    if (text.starts_with(pair)) return {pair};
  }
  // The whole of a UTF-8 character, so that a message can quote it.
  return {{text.begin(),
           std::find_if(text.begin() + 1, text.end(), [](char byte) { return (byte & 0xc0) != 0x80; })}};
}

std::vector<Token> tokens_of(std::string_view text) {
  std::vector<Token> tokens;
  for (std::size_t at = 0; (at = text.find_first_not_of(" \t\r\n", at)) != std::string_view::npos;)
    at += tokens.emplace_back(token_at(text.substr(at))).text.size();
  tokens.emplace_back();
  return tokens;
}

struct Infix {
  std::string_view text;
  Operator operation;
  int precedence;
};

constexpr int kComparing = 0;
constexpr std::array<Infix, 18> kInfixes{{{"<", Operator::kLess, kComparing},
                                          {"<=", Operator::kLessOrEqual, kComparing},
                                          {">", Operator::kGreater, kComparing},
                                          {">=", Operator::kGreaterOrEqual, kComparing},
                                          {"==", Operator::kEqual, kComparing},
                                          {"!=", Operator::kNotEqual, kComparing},
                                          {"in", Operator::kIn, kComparing},
                                          {"|", Operator::kBitOr, 1},
                                          {"^", Operator::kBitXor, 2},
                                          {"&", Operator::kBitAnd, 3},
                                          {"<<", Operator::kShiftLeft, 4},
                                          {">>", Operator::kShiftRight, 4},
                                          {"+", Operator::kAdd, 5},
                                          {"-", Operator::kSubtract, 5},
                                          {"*", Operator::kMultiply, 6},
                                          {"/", Operator::kDivide, 6},
                                          {"//", Operator::kFloorDivide, 6},
                                          {"%", Operator::kModulo, 6}}};

[[noreturn]] void refuse_nesting() {
  throw Fault{fmt::format("it is nested more than {} deep", kMaxNesting)};
}

void adopt(Node& parent, Node operand) {
  parent.height = std::max(parent.height, operand.height + 1);
  if (parent.height > kMaxNesting) refuse_nesting();
  parent.operands.push_back(std::move(operand));
}

template <class... Nodes>
Node node_of(Kind kind, Nodes... operands) {
  Node node{kind};
  (adopt(node, std::move(operands)), ...);
  return node;
}

Node binary(Operator operation, Node a, Node b) {
  Node node = node_of(Kind::kBinary, std::move(a), std::move(b));
  node.operation = operation;
  return node;
}

Node constant(std::int64_t value) { return {.value = value}; }

class Parser {
 public:
  explicit Parser(std::string_view text) : tokens_{tokens_of(text)} {}

  Node whole() {
    Node node = conditional();
    if (!next().empty()) refuse("an operator");
    return node;
  }

 private:
  [[nodiscard]] std::string_view next() const { return tokens_[at_].text; }

  bool take(std::string_view text) {
    if (next() != text) return false;
    ++at_;
    return true;
  }

  [[noreturn]] void refuse(std::string_view wanted) const {
    if (next().empty()) throw Fault{fmt::format("it ends where {} must follow", wanted)};
    throw Fault{fmt::format("'{:.40}' stands where {} must", next(), wanted)};
  }

  void expect(std::string_view text) {
    if (!take(text)) refuse(fmt::format("'{}'", text));
  }

  /// Every recursion passes through here.
  Node nested(Node (Parser::*rule)()) {
    if (++depth_ > kMaxNesting) refuse_nesting();
    Node node = (this->*rule)();
    --depth_;
    return node;
  }

  Node conditional() {
    Node value = either();
    if (!take("if")) return value;
    Node test = either();
    expect("else");
    return node_of(Kind::kConditional, std::move(test), std::move(value), nested(&Parser::conditional));
  }

  Node series(Kind kind, std::string_view keyword, Node (Parser::*rule)()) {
    Node first = (this->*rule)();
    if (next() != keyword) return first;
    Node node = node_of(kind, std::move(first));
    while (take(keyword)) adopt(node, (this->*rule)());
    return node;
  }
  Node either() { return series(Kind::kOr, "or", &Parser::both); }
  Node both() { return series(Kind::kAnd, "and", &Parser::negation); }
  Node negation() { return take("not") ? node_of(Kind::kNot, nested(&Parser::negation)) : comparison(); }

  [[nodiscard]] const Infix* infix() const {
    const auto* const found = std::ranges::find(kInfixes, next(), &Infix::text);
    return found == kInfixes.end() ? nullptr : found;
  }

  Node comparison() {
    Node chain = node_of(Kind::kChain, arithmetic(kComparing));
    while (infix() != nullptr || take("not")) {
      const bool is_negated = tokens_[at_ - 1].text == "not";
      const Operator link = is_negated ? Operator::kNotIn : infix()->operation;
      expect(is_negated ? "in" : next());
      adopt(chain, arithmetic(kComparing));
      chain.operands.back().link = link;
    }
    std::vector<Node>& operands = chain.operands;
    if (operands.size() > 2) return chain;
    if (operands.size() == 1) return std::move(operands[0]);
    const Operator operation = operands[1].link;
    return binary(operation, std::move(operands[0]), std::move(operands[1]));
  }

  /// Takes the operators that bind more tightly than `above`.
  Node arithmetic(int above) {
    Node node = signed_power();
    for (const Infix* found = nullptr; (found = infix()) != nullptr && found->precedence > above;) {
      ++at_;
      node = binary(found->operation, std::move(node), arithmetic(found->precedence));
    }
    return node;
  }

  Node signed_power() {
    if (take("-")) return binary(Operator::kMultiply, constant(-1), nested(&Parser::signed_power));
    if (take("+")) return binary(Operator::kAdd, constant(0), nested(&Parser::signed_power));
    if (take("~")) return binary(Operator::kBitXor, constant(-1), nested(&Parser::signed_power));
    Node node = atom();
    for (; take("["); expect("]"))
      node = binary(Operator::kIndex, std::move(node), nested(&Parser::conditional));
    if (!take("**")) return node;
    return binary(Operator::kPower, std::move(node), nested(&Parser::signed_power));
  }

  Node atom() {
    if (tokens_[at_].literal) return {.value = *tokens_[at_++].literal};
    if (take("[")) return items("]");
    if (take("(")) {
      Node tuple = items(")");
      const bool only_groups =
          tuple.kind == Kind::kList && tuple.operands.size() == 1 && tokens_[at_ - 2].text != ",";
      return only_groups ? std::move(tuple.operands[0]) : std::move(tuple);
    }
    std::string name = identifier();
    if (name == "math" && take(".")) name = identifier();
    return take("(") ? call(name) : Node{.kind = Kind::kName, .value = name};
  }

  std::string identifier() {
    constexpr std::array kKeywords{"and", "or", "not", "if", "else", "for", "in"};
    if (!is_identifier(next()) || tokens_[at_].literal || std::ranges::count(kKeywords, next()) > 0)
      refuse("a name or a value");
    return std::string{tokens_[at_++].text};
  }

  Node items(std::string_view closer) {
    Node list{Kind::kList};
    while (!take(closer)) {
      adopt(list, nested(&Parser::conditional));
      if (list.operands.size() == 1 && next() == "for") return comprehension(std::move(list), closer);
      if (std::ssize(list.operands) > kMaxListLength)
        throw Fault{fmt::format("a list may hold at most {} items", kMaxListLength)};
      if (!take(",") && next() != closer) refuse(fmt::format("',' or '{}'", closer));
    }
    return list;
  }

  Node comprehension(Node node, std::string_view closer) {
    node.kind = Kind::kComprehension;
    while (!take(closer)) {
      Node clause{take("if") ? Kind::kIf : Kind::kFor};
      if (clause.kind == Kind::kFor) {
        if (!take("for")) refuse(fmt::format("'{}'", closer));
        clause.value = identifier();
        expect("in");
      }
      adopt(clause, nested(&Parser::either));
      adopt(node, std::move(clause));
      // Each clause is a loop inside the one before.
      if (++node.height > kMaxNesting) refuse_nesting();
    }
    return node;
  }

  Node call(const std::string& name) {
    const auto function = std::ranges::find(functions(), name, &Function::name);
    if (function == functions().end()) {
      Names known;
      for (const Function& one : functions()) known.emplace_back(one.name);
      throw Fault{fmt::format("there is no function '{:.40}'{}", name, nearest_hint(name, known))};
    }
    Node node = items(")");
    if (node.kind == Kind::kComprehension) node = node_of(Kind::kList, std::move(node));
    if (node.operands.size() < function->fewest_arguments || node.operands.size() > function->most_arguments)
      throw Fault{fmt::format("{} cannot take {} arguments", name, node.operands.size())};
    node.kind = Kind::kCall;
    node.function = &*function;
    return node;
  }

  std::vector<Token> tokens_;
  std::size_t at_ = 0;
  int depth_ = 0;
};

/// Runs after parsing, because a comprehension's item precedes the clauses that name its variables.
void resolve(Node& node, const Names& names, Names locals) {
  if (node.kind == Kind::kComprehension) {
    for (Node& clause : std::span{node.operands}.subspan(1)) {
      resolve(clause.operands[0], names, locals);
      clause.slot = locals.size();
      if (clause.kind == Kind::kFor) locals.push_back(clause.value.word());
    }
    return resolve(node.operands[0], names, locals);
  }
  for (Node& operand : node.operands) resolve(operand, names, locals);
  if (node.kind != Kind::kName) return;
  const std::string& name = node.value.word();
  if (const auto local = std::find(locals.rbegin(), locals.rend(), name); local != locals.rend()) {
    node.kind = Kind::kLocal;
    node.slot = static_cast<std::size_t>(locals.rend() - local - 1);
    return;
  }
  node.slot = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
  if (node.slot < names.size()) return;
  std::ranges::copy_if(names, std::back_inserter(locals),
                       [](const std::string& one) { return !one.empty(); });
  throw Fault{fmt::format("'{:.40}' is not known here{}", name, nearest_hint(name, locals))};
}

}  // namespace

Node parse(std::string_view text, const Names& names) {
  if (text.size() > kMaxTextBytes) throw Fault{fmt::format("it is longer than {} bytes", kMaxTextBytes)};
  Node tree = Parser{text}.whole();
  resolve(tree, names, {});
  return tree;
}

}  // namespace gtune::expression
