// The interpreter's variables and memory.
#include <algorithm>

#include "tuner/frontends/source/data_type.hpp"
#include "tuner/frontends/source/interpreter.hpp"

namespace gtune::source {
namespace {

bool is_dereference(const Cursor& expression) {
  return clang_getCursorUnaryOperatorKind(expression.raw()) == CXUnaryOperator_Deref;
}

std::optional<std::int64_t> known_offset(const Pointer& place) {
  const std::optional<double> offset = place.offset_bytes.value();
  return offset ? std::optional{static_cast<std::int64_t>(*offset)} : std::nullopt;
}

}  // namespace

Interpreter::Interpreter(const TranslationUnit& unit, Constants& constants, Side side)
    : unit_{unit}, constants_{constants}, side_{side}, frames_(1), jumps_(1) {}

ObjectPtr Interpreter::new_memory(std::string name, std::optional<Number> bytes) {
  const bool may_be_null = !bytes;
  return std::make_shared<Object>(
      Object{Object::Kind::kMemory, std::move(name), std::move(bytes), may_be_null});
}

Number Interpreter::unknown_number(const std::string& name) const {
  return Number::fresh({side_ == Side::kHost ? Symbol::Kind::kInput : Symbol::Kind::kData, name});
}

Number Interpreter::number_in(const Value& value) const {
  const std::optional<Number> number = value.get<Number>();
  return number ? *number : unknown_number();
}

Value Interpreter::unknown(const Type& type, const std::string& name) {
  if (type.is_number()) {
    const Number number = unknown_number(name);
    number.symbol()->is_real = type.is_real();
    return {number, type.bytes()};
  }
  if (type.is_pointer() || type.is_reference()) return {Pointer{new_memory(name)}, kPointerBytes};
  return {};
}

Pointer Interpreter::pointer_in(const Value& value) {
  const std::optional<Pointer> pointer = value.get<Pointer>();
  return pointer ? *pointer : Pointer{new_memory("")};
}

Pointer Interpreter::temporary(const Value& value) {
  const Pointer place{std::make_shared<Object>()};
  place.object->initial = value;
  return place;
}

bool Interpreter::is_place(const Cursor& expression) {
  switch (expression.kind()) {
    case CXCursor_ParenExpr:
      return is_place(expression.operands().at(0));
    case CXCursor_DeclRefExpr:
      return is_variable(expression.referenced());
    case CXCursor_MemberRefExpr:
      return expression.referenced().kind() == CXCursor_FieldDecl || is_variable(expression.referenced());
    case CXCursor_ArraySubscriptExpr:
      return true;
    case CXCursor_UnaryOperator:
      return is_dereference(expression);
    case CXCursor_CallExpr:
      return expression.referenced().result_type().is_reference();
    case CXCursor_CStyleCastExpr:
    case CXCursor_CXXReinterpretCastExpr:
    case CXCursor_CXXStaticCastExpr:
    case CXCursor_CXXConstCastExpr:
      // Only a cast to a reference takes its operand without a conversion.
      return expression.type().kind() != CXType_Void && is_place(expression.operands().back());
    default:
      return false;
  }
}

Pointer Interpreter::address_of(const Cursor& expression) {
  const std::vector<Cursor> operands = expression.operands();
  if (expression.kind() == CXCursor_UnexposedExpr && operands.size() == 1 &&
      operands[0].type().kind() == expression.type().kind())
    return address_of(operands[0]);
  if (!is_place(expression)) {
    const Value value = value_of(expression);
    // Such an expression may still name a variable, as in `(a ? b : c) = 1`.
    if (expression.bare().kind() == CXCursor_ConditionalOperator) {
      for (const Cursor& side : expression.bare().operands()) {
        if (is_place(side)) escape({address_of(side), kPointerBytes}, !expression.type().is_const());
      }
    }
    return temporary(value);
  }
  switch (expression.kind()) {
    case CXCursor_DeclRefExpr:
      return address_of_variable(expression.referenced());
    case CXCursor_MemberRefExpr:
      return address_of_member(expression);
    case CXCursor_ArraySubscriptExpr: {
      const std::size_t index = operands.at(0).type().is_integer() ? 0 : 1;
      const Pointer first = pointer_in(value_of(operands.at(1 - index)));
      return first.plus(number_in(value_of(operands.at(index))) *
                        static_cast<double>(expression.type().bytes()));
    }
    case CXCursor_UnaryOperator:
      return pointer_in(value_of(operands.at(0)));
    case CXCursor_CallExpr:
      return pointer_in(call(expression));
    default:
      return address_of(operands.back());
  }
}

Pointer Interpreter::address_of_variable(const Cursor& declaration) {
  // A lambda's body names the variables of the function around it, whose frame is further up.
  const auto frame = std::find_if(frames_.rbegin(), frames_.rend(),
                                  [&](const Frame& one) { return one.variables.contains(declaration); });
  const Pointer place{frame == frames_.rend() ? global_variable(declaration)
                                              : frame->variables.at(declaration)};
  return declaration.type().is_reference() ? pointer_in(load(place, declaration.type())) : place;
}

Pointer Interpreter::address_of_member(const Cursor& expression) {
  const Cursor field = expression.referenced();
  if (is_variable(field)) return address_of_variable(field);
  const std::vector<Cursor> operands = expression.operands();
  const Pointer whole = operands.empty()                  ? frames_.back().self.value_or(pointer_in({}))
                        : operands[0].type().is_pointer() ? pointer_in(value_of(operands[0]))
                                                          : address_of(operands[0]);
  if (clang_Cursor_isBitField(field.raw()) != 0 || field.offset_bytes() < 0)
    return whole.plus(unknown_number());
  const Pointer place = whole.plus(static_cast<double>(field.offset_bytes()));
  return field.type().is_reference() ? pointer_in(load(place, field.type())) : place;
}

ObjectPtr Interpreter::global_variable(const Cursor& declaration) {
  const Cursor variable = declaration.definition().exists() ? declaration.definition() : declaration;
  if (const auto found = globals_.find(variable); found != globals_.end()) return found->second;
  if (const ObjectPtr special = special_variable(variable)) return globals_[variable] = special;
  const Type type = variable.type();
  ObjectPtr object = globals_[variable] =
      std::make_shared<Object>(Object{.name = variable.name(), .is_const = type.is_const()});
  const Cursor initializer = variable.initializer();
  if (const auto stand_in = constants_.stand_ins.find(object->name); stand_in != constants_.stand_ins.end()) {
    object->initial = {stand_in->second, type.bytes()};
  } else if (initializer.exists() && clang_Cursor_hasVarDeclGlobalStorage(variable.raw()) == 1 &&
             (type.is_const() || side_ == Side::kHost)) {
    object->initial = value_of(initializer);
    const Number number = number_in(object->initial);
    if (const auto value = number.value() ? number.value() : variable.constant();
        value && type.is_const() && type.is_number() && (number.is_plain() || !number.value())) {
      const bool is_named = type.is_integer() && !variable.is_in_system_header();
      object->initial = {is_named ? constant_at(initializer.range(), object->name, *value) : *value,
                         type.bytes()};
    }
    object->initial = named(object->initial, type, object->name);
  }
  return object;
}

Value Interpreter::load(const Pointer& place, const Type& type, const std::string& member) {
  if (type.is_array()) return {place, kPointerBytes};
  if (place.object->kind == Object::Kind::kMemory) {
    const std::optional<Value> read = on_access(place, type, Direction::kRead);
    return read ? *read : unknown(type, member);
  }
  const std::optional<std::int64_t> offset = known_offset(place);
  if (!offset) {
    on_index(place.offset_bytes);
    escape(state_.value_of(place.object), true);
    return unknown(type);
  }
  const std::int64_t bytes = type.is_reference() ? kPointerBytes : type.bytes();
  Value value = state_.value_of(place.object).part(*offset, bytes);
  if (type.is_record() || (value.cells.contains(0) && value.cells.at(0).bytes == bytes)) return value;
  // A launch that asks the GPU for its number of multiprocessors can be written for any GPU.
  const bool keeps_name = member == "multiProcessorCount" || place.object->name.empty();
  const std::string& whole = place.object->name;
  value = unknown(type, keeps_name ? member : member.empty() ? whole : whole + "_" + member);
  // Every later read must give the same symbol.
  Value contents = state_.value_of(place.object);
  contents.set(*offset, bytes, value);
  state_.set(place.object, std::move(contents));
  return value;
}

void Interpreter::store(const Pointer& place, const Type& type, const Value& value) {
  const std::optional<std::int64_t> offset = known_offset(place);
  if (place.object->kind == Object::Kind::kMemory) {
    on_access(place, type, Direction::kWrite);
    escape(value, true);
  } else if (!offset) {
    on_index(place.offset_bytes);
    escape(value, true);
    escape({place, kPointerBytes}, true);
  } else {
    Value contents = state_.value_of(place.object);
    contents.set(*offset, type.bytes(), value);
    state_.set(place.object, std::move(contents));
  }
}

void Interpreter::bind(const Cursor& variable, Value value) {
  ObjectPtr& object = frames_.back().variables[variable];
  const Type type = variable.type();
  if (!object)
    object = std::make_shared<Object>(
        Object{.name = variable.name(), .is_const = type.is_const(), .is_local = true});
  if (value.cells.empty()) value = unknown(type);
  state_.set(object, named(std::move(value), type, object->name));
}

/// An integer on the host becomes a symbol with the name of the first variable that holds it.
Value Interpreter::named(Value value, const Type& type, const std::string& name) const {
  if (side_ != Side::kHost || value.cells.empty() || name.empty()) return value;
  for (const Member& leaf : type.is_array() ? std::vector<Member>{} : leaves_of({name, type})) {
    const std::optional<Number> number = value.get<Number>(leaf.offset_bytes);
    if (!number) continue;
    if (const SymbolPtr symbol = number->symbol(); symbol && symbol->name.empty()) symbol->name = leaf.name;
    if (leaf.type.is_integer() && number->is_plain())
      value.cells.at(leaf.offset_bytes).content =
          Number::fresh({Symbol::Kind::kConstant, leaf.name, number->value()});
  }
  return value;
}

void Interpreter::escape(const Value& value, bool may_write) {
  std::set<ObjectPtr> seen;
  // The value may be a variable's, which this loop replaces.
  for (const Value copy = value; const auto& [offset, cell] : copy.cells) {  // NOLINT(*-copy-initialization)
    if (const auto* const pointer = std::get_if<Pointer>(&cell.content))
      escape_object(pointer->object, may_write, seen);
  }
}

void Interpreter::escape_object(const ObjectPtr& object, bool may_write, std::set<ObjectPtr>& seen) {
  if (!seen.insert(object).second) return;
  if (object->kind == Object::Kind::kMemory) return on_escape(object, may_write);
  const Value contents = state_.value_of(object);
  if (may_write && !object->is_const) state_.set(object, {});
  for (const auto& [offset, cell] : contents.cells) {
    if (const auto* const pointer = std::get_if<Pointer>(&cell.content))
      escape_object(pointer->object, true, seen);
  }
}

}  // namespace gtune::source
