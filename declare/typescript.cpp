// web/src/**/native.ts: the exports and the imports of a WebAssembly entry, and their records.

#include <algorithm>
#include <array>
#include <filesystem>

#include "declare.hpp"
#include "signatures.hpp"

namespace tarsus::declare {
namespace {

std::string one_in_typescript(const Shape& shape, bool is_given) {
  if (!shape.choices.empty()) {
    std::string text;
    for (const std::string_view choice : shape.choices)
      text.append(text.empty() ? "\"" : " | \"").append(choice).append("\"");
    return text;
  }
  std::string number =
      is_given && !shape.unit.empty() && !shape.placeholder.empty() ? "number | string" : "number";
  if (shape.width > 4) return "ArrayLike<number>";
  if (shape.width > 1) {
    std::string text = number;
    for (std::size_t i = 1; i < shape.width; ++i) text += ", " + number;
    return "readonly [" + text + "]";
  }
  constexpr std::array kArrays{"Uint8Array", "Uint16Array",  "Uint32Array",
                               "Int32Array", "Float32Array", "Float64Array"};
  const std::string array = kArrays.at(static_cast<std::size_t>(shape.element));
  switch (shape.kind) {
    case Shape::Kind::kBoolean:
      return "boolean";
    case Shape::Kind::kText:
    case Shape::Kind::kFile:
      return "string";
    case Shape::Kind::kData:
      if (!is_given) return array + "<ArrayBuffer>";
      return shape.element == Value::Element::kUint8 ? array : "ArrayLike<number>";
    case Shape::Kind::kRecord:
      return std::string(shape.record().name);
    default:
      return number;
  }
}

std::string type_in_typescript(const Shape& shape, bool is_given) {
  std::string one = one_in_typescript(shape, is_given);
  if (shape.form == Shape::Form::kMap) return "Readonly<Record<string, " + one + ">>";
  if (shape.form == Shape::Form::kOne) return one;
  const bool is_word = one.find(' ') == std::string::npos;
  return "readonly " + (is_word ? one : "(" + one + ")") + "[]" +
         (shape.may_be_file ? " | string" : "");
}

std::string comment(const std::string& text, const std::string& indent) {
  if (indent.size() + text.size() <= 93) return indent + "/** " + text + " */\n";
  return indent + "/**\n" + wrapped(text, indent + " * ") + indent + " */\n";
}

std::string interface_of(const Record& record) {
  const Fields& fields = record.fields;
  std::string text = comment(std::string(fields.help) + ".", "") + "export interface " +
                     std::string(fields.name) + " {\n";
  for (const Field& field : fields.list) {
    const bool may_lack = record.is_given ? !field.is_required : field.shape.is_optional;
    const std::string rest = (may_lack ? "?: " : ": ") +
                             type_in_typescript(field.shape, record.is_given) +
                             (may_lack ? " | undefined;\n" : ";\n");
    const std::string name = spell(field.name, Spelling::kCamel);
    text += comment(sentences_on(field, record.is_given, Spelling::kCamel), "  ");
    text.append(record.is_given ? "  " : "  readonly ").append(name).append(rest);
    if (const std::string_view other = second_name(field, fields);
        record.is_given && !other.empty())
      text.append(comment("The same as '" + name + "'.", "  "))
          .append("  ")
          .append(spell(other, Spelling::kCamel))
          .append(rest);
  }
  return text + "}\n";
}

/// From a C++ type as it is written.
std::string type_of(std::string_view written, Fields (*record)(), bool is_returned) {
  if (written.starts_with("const ")) written.remove_prefix(6);
  std::string type(written);
  std::erase(type, ' ');
  if (type.starts_with("Reply<Live<")) return "Reply<Layout<" + std::string(record().name) + ">>";
  if (record != nullptr)
    return (type.starts_with("Reply<") ? "Reply<" : "Sent<") + std::string(record().name) + ">";
  if (type == "Sent<Value>*") return "Sent<object | string>";
  if (type.starts_with("Sent<")) return "Sent<Uint8Array>";
  if (type.starts_with("Held<")) return "Handle<\"" + type.substr(5, type.size() - 7) + "\">";
  if (type == "Handle*") return "Handle<string>";
  if (type.ends_with('*')) return "Address<\"" + type.substr(0, type.size() - 1) + "\">";
  if (type == "bool") return is_returned ? "0 | 1" : "boolean";
  return type == "void" ? type : "number";
}

std::string method_of(const web::Signature& signature) {
  std::string parameters;
  std::string_view rest = signature.parameters.substr(1, signature.parameters.size() - 2);
  for (std::size_t i = 1; i < signature.records.size(); ++i) {
    const std::string_view one = rest.substr(0, rest.find(", "));
    const std::size_t name = one.find_last_of(" *") + 1;
    parameters += (i > 1 ? ", " : "") + spell(one.substr(name), Spelling::kCamel) + ": " +
                  type_of(one.substr(0, name), signature.records[i], /*is_returned=*/false);
    rest.remove_prefix(std::min(one.size() + 2, rest.size()));
  }
  return "  " + std::string(signature.name) + "(" + parameters +
         "): " + type_of(signature.returned, signature.records[0], /*is_returned=*/true) + ";\n";
}

}  // namespace

std::string typescript(const std::string& entry) {
  std::vector<web::Signature> signatures = web::signatures();
  std::erase_if(signatures, [&](const web::Signature& signature) {
    return std::filesystem::path(signature.file).parent_path().filename() !=
           (entry.empty() ? "native" : entry);
  });
  std::ranges::sort(signatures, {}, &web::Signature::name);

  Records records;
  std::string exports;
  std::string imports;
  for (const web::Signature& signature : signatures) {
    for (std::size_t i = 0; i < signature.records.size(); ++i) {
      const bool is_given = (i > 0) != signature.is_import;
      if (signature.records[i] != nullptr) records.add(signature.records[i](), is_given);
    }
    (signature.is_import ? imports : exports) += method_of(signature);
  }

  std::string used;
  for (const std::string brand : {"Address", "Handle", "Layout", "Reply", "Sent"}) {
    if ((exports + imports).find(brand + "<") != std::string::npos)
      used += (used.empty() ? "" : ", ") + brand;
  }
  std::string text = wrapped(kNotice, "// ") + "\nimport type { " + used + " } from \"" +
                     (entry.empty() ? "." : "..") + "/message.js\";\n";
  for (const Record& record : records.all()) text += "\n" + interface_of(record);
  if (!imports.empty()) text += "\nexport interface Imports {\n" + imports + "}\n";
  return text + "\nexport interface Exports {\n" + exports + "}\n";
}

}  // namespace tarsus::declare
