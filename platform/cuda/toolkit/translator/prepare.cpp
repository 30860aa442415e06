#include "platform/cuda/toolkit/translator/translator.h"

#include <llvm-c/Target.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Transforms/Utils/LowerMemIntrinsics.h>

namespace laegis::cuda {
namespace {

void run_passes(llvm::Module& module, const char* passes) {
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  const char* triple = module.getTargetTriple().c_str();
  LLVMTargetMachineRef machine =
      LLVMCreateTargetMachine(LLVMGetTargetFromName("nvptx64"), triple, "sm_90", "+ptx80",
                              LLVMCodeGenLevelAggressive, LLVMRelocDefault, LLVMCodeModelDefault);
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMPassBuilderOptionsSetLoopVectorization(options, 0);
  LLVMPassBuilderOptionsSetLoopInterleaving(options, 0);
  LLVMPassBuilderOptionsSetSLPVectorization(options, 0);
  if (LLVMErrorRef error = LLVMRunPasses(llvm::wrap(&module), passes, machine, options)) {
    throw std::runtime_error(LLVMGetErrorMessage(error));
  }
  LLVMDisposePassBuilderOptions(options);
  LLVMDisposeTargetMachine(machine);
}

/// All threads share the parameters, so one that changes a structure needs its own.
void copy_written_arguments(llvm::Function& kernel) {
  llvm::IRBuilder<> builder{&*kernel.getEntryBlock().getFirstInsertionPt()};
  for (llvm::Argument& argument : kernel.args()) {
    if (argument.hasByValAttr() && !argument.onlyReadsMemory()) {
      llvm::Type* type = argument.getParamByValType();
      llvm::AllocaInst* copy = builder.CreateAlloca(type);
      argument.replaceAllUsesWith(copy);
      builder.CreateMemCpy(copy, copy->getAlign(), &argument, argument.getParamAlign(),
                           kernel.getDataLayout().getTypeAllocSize(type));
    }
  }
}

/// All loads come before the stores, so this serves for memmove too.
void unroll(llvm::MemIntrinsic& call, std::uint64_t size) {
  llvm::IRBuilder<> builder{&call};
  const auto* transfer = llvm::dyn_cast<llvm::MemTransferInst>(&call);
  const llvm::Align to = call.getDestAlign().valueOrOne();
  const llvm::Align from = transfer != nullptr ? transfer->getSourceAlign().valueOrOne() : to;
  std::vector<std::pair<std::uint64_t, llvm::Value*>> pieces;
  for (std::uint64_t done = 0; done < size;) {
    const std::uint64_t width =
        std::min({std::uint64_t{8}, to.value(), from.value(), llvm::bit_floor(size - done)});
    llvm::IntegerType* type = builder.getIntNTy(static_cast<unsigned>(width * 8));
    llvm::Value* value = nullptr;
    if (transfer != nullptr) {
      value = builder.CreateAlignedLoad(
          type, builder.CreatePtrAdd(transfer->getRawSource(), builder.getInt64(done)),
          llvm::commonAlignment(from, done), call.isVolatile());
    } else {
      value = builder.CreateMul(builder.CreateZExt(call.getArgOperand(1), type),
                                llvm::ConstantInt::get(type, type->getBitMask() / 0xff));
    }
    pieces.emplace_back(std::exchange(done, done + width), value);
  }
  for (const auto& [offset, value] : pieces) {
    builder.CreateAlignedStore(value,
                               builder.CreatePtrAdd(call.getRawDest(), builder.getInt64(offset)),
                               llvm::commonAlignment(to, offset), call.isVolatile());
  }
}

void expand_memory_call(llvm::MemIntrinsic& call) {
  constexpr std::uint64_t most_unrolled = 256;
  const llvm::TargetTransformInfo target{call.getDataLayout()};
  const auto* size = llvm::dyn_cast<llvm::ConstantInt>(call.getLength());
  if (size != nullptr && size->getZExtValue() <= most_unrolled) {
    unroll(call, size->getZExtValue());
  } else if (auto* copy = llvm::dyn_cast<llvm::MemCpyInst>(&call)) {
    llvm::expandMemCpyAsLoop(copy, target);
  } else if (auto* set = llvm::dyn_cast<llvm::MemSetInst>(&call)) {
    llvm::expandMemSetAsLoop(set);
  } else if (!llvm::expandMemMoveAsLoop(llvm::cast<llvm::MemMoveInst>(&call), target)) {
    return;
  }
  call.eraseFromParent();
}

llvm::Value* funnel_shift(llvm::IRBuilder<>& builder, llvm::IntrinsicInst& call, bool left) {
  llvm::Type* type = call.getType();
  llvm::Value* high = call.getArgOperand(0);
  llvm::Value* low = call.getArgOperand(1);
  llvm::Value* width = llvm::ConstantInt::get(type, type->getIntegerBitWidth());
  llvm::Value* amount = builder.CreateAnd(call.getArgOperand(2), type->getIntegerBitWidth() - 1);
  llvm::Value* rest = builder.CreateSub(width, amount);
  return builder.CreateSelect(builder.CreateIsNull(amount), left ? high : low,
                              builder.CreateOr(builder.CreateShl(high, left ? amount : rest),
                                               builder.CreateLShr(low, left ? rest : amount)));
}

llvm::Value* swap_bytes(llvm::IRBuilder<>& builder, llvm::Value* value) {
  const unsigned width = value->getType()->getIntegerBitWidth();
  llvm::Value* result = llvm::Constant::getNullValue(value->getType());
  for (unsigned bit = 0; bit < width; bit += 8) {
    llvm::Value* byte = builder.CreateAnd(builder.CreateLShr(value, bit), 0xff);
    result = builder.CreateOr(builder.CreateShl(byte, width - 8 - bit), result);
  }
  return result;
}

llvm::Value* saturate_signed(llvm::IRBuilder<>& builder, llvm::IntrinsicInst& call, bool adds) {
  llvm::Value* x = builder.CreateSExt(call.getArgOperand(0), builder.getInt64Ty());
  llvm::Value* y = builder.CreateSExt(call.getArgOperand(1), builder.getInt64Ty());
  const std::uint64_t most = llvm::cast<llvm::IntegerType>(call.getType())->getBitMask() / 2;
  llvm::Value* capped = builder.CreateBinaryIntrinsic(
      llvm::Intrinsic::smin, adds ? builder.CreateAdd(x, y) : builder.CreateSub(x, y),
      builder.getInt64(most));
  return builder.CreateTrunc(
      builder.CreateBinaryIntrinsic(llvm::Intrinsic::smax, capped, builder.getInt64(~most)),
      call.getType());
}

llvm::Value* is_in_class(llvm::IRBuilder<>& builder, llvm::Value* real, std::uint64_t classes) {
  const llvm::fltSemantics& format = real->getType()->getFltSemantics();
  const llvm::APInt infinity = llvm::APFloat::getInf(format).bitcastToAPInt();
  const llvm::APInt normal = llvm::APFloat::getSmallestNormalized(format).bitcastToAPInt();
  const llvm::APInt quiet = llvm::APFloat::getQNaN(format).bitcastToAPInt();
  const llvm::APInt sign = llvm::APInt::getSignMask(infinity.getBitWidth());
  const llvm::APInt zero = sign ^ sign;
  llvm::Value* bits = builder.CreateBitCast(real, builder.getIntNTy(sign.getBitWidth()));
  llvm::Value* result = builder.getFalse();
  // Each class is a range of magnitudes.
  const auto add = [&](llvm::FPClassTest both, const llvm::APInt& first, const llvm::APInt& end) {
    for (const bool is_negative : {false, true}) {
      if ((classes & both & ((is_negative ? llvm::fcNegative : llvm::fcPositive) | llvm::fcNan)) !=
          0) {
        llvm::Value* offset =
            builder.CreateSub(bits, builder.getInt(is_negative ? first + sign : first));
        result =
            builder.CreateOr(builder.CreateICmpULT(offset, builder.getInt(end - first)), result);
      }
    }
  };
  add(llvm::fcZero, zero, zero + 1);
  add(llvm::fcSubnormal, zero + 1, normal);
  add(llvm::fcNormal, normal, infinity);
  add(llvm::fcInf, infinity, infinity + 1);
  add(llvm::fcSNan, infinity + 1, quiet);
  add(llvm::fcQNan, quiet, sign);
  return result;
}

/// The optimiser makes these of ordinary arithmetic. Null for any other.
llvm::Value* in_simpler_terms(llvm::IntrinsicInst& call) {
  namespace id = llvm::Intrinsic;
  llvm::IRBuilder<> builder{&call};
  llvm::Value* x = call.arg_size() > 0 ? call.getArgOperand(0) : nullptr;
  llvm::Value* y = call.arg_size() > 1 ? call.getArgOperand(1) : nullptr;
  const auto with_flag = [&](llvm::Value* value, llvm::Value* flag) {
    llvm::Value* empty = llvm::PoisonValue::get(call.getType());
    return builder.CreateInsertValue(builder.CreateInsertValue(empty, value, 0), flag, 1);
  };
  switch (call.getIntrinsicID()) {
  case id::fshl: return funnel_shift(builder, call, true);
  case id::fshr: return funnel_shift(builder, call, false);
  case id::bswap: return swap_bytes(builder, x);
  case id::abs: return builder.CreateBinaryIntrinsic(id::smax, x, builder.CreateNeg(x));
  case id::usub_sat: return builder.CreateSub(builder.CreateBinaryIntrinsic(id::umax, x, y), y);
  case id::uadd_sat:
    return builder.CreateAdd(builder.CreateBinaryIntrinsic(id::umin, x, builder.CreateNot(y)), y);
  case id::sadd_sat:
  case id::ssub_sat:
    return x->getType()->getIntegerBitWidth() < 64
               ? saturate_signed(builder, call, call.getIntrinsicID() == id::sadd_sat)
               : nullptr;
  case id::cttz:
    return builder.CreateUnaryIntrinsic(
        id::ctpop, builder.CreateNot(builder.CreateOr(x, builder.CreateNeg(x))));
  case id::uadd_with_overflow:
    return with_flag(builder.CreateAdd(x, y), builder.CreateICmpUGT(x, builder.CreateNot(y)));
  case id::usub_with_overflow:
    return with_flag(builder.CreateSub(x, y), builder.CreateICmpULT(x, y));
  case id::sadd_with_overflow: {
    llvm::Value* sum = builder.CreateAdd(x, y);
    return with_flag(sum, builder.CreateXor(builder.CreateICmpSLT(sum, x), builder.CreateIsNeg(y)));
  }
  case id::ssub_with_overflow: {
    llvm::Value* difference = builder.CreateSub(x, y);
    return with_flag(difference, builder.CreateXor(builder.CreateICmpSGT(difference, x),
                                                   builder.CreateIsNeg(y)));
  }
  case id::is_fpclass:
    return is_in_class(builder, x, llvm::cast<llvm::ConstantInt>(y)->getZExtValue());
  case id::umul_with_overflow: {
    llvm::Value* product = builder.CreateMul(x, y);
    return with_flag(product,
                     builder.CreateAnd(builder.CreateIsNotNull(x),
                                       builder.CreateICmpNE(builder.CreateUDiv(product, x), y)));
  }
  default: return nullptr;
  }
}

void expand_intrinsics(llvm::Function& kernel) {
  std::vector<llvm::IntrinsicInst*> calls;
  for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
    if (auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) {
      calls.push_back(call);
    }
  }
  for (llvm::IntrinsicInst* call : calls) {
    if (auto* memory = llvm::dyn_cast<llvm::MemIntrinsic>(call)) {
      expand_memory_call(*memory);
    } else if (llvm::Value* simpler = in_simpler_terms(*call)) {
      call->replaceAllUsesWith(simpler);
      call->eraseFromParent();
    }
  }
}

} // namespace

std::vector<llvm::Function*> kernels_in(llvm::Module& module) {
  std::vector<llvm::Function*> kernels;
  for (const llvm::MDNode* note : module.getOrInsertNamedMetadata("nvvm.annotations")->operands()) {
    auto* function = llvm::mdconst::dyn_extract_or_null<llvm::Function>(note->getOperand(0));
    if (function != nullptr && !function->isDeclaration() &&
        llvm::cast<llvm::MDString>(note->getOperand(1))->getString() == "kernel") {
      kernels.push_back(function);
    }
  }
  return kernels;
}

void prepare(llvm::Module& module) {
  const std::vector<llvm::Function*> kernels = kernels_in(module);
  for (llvm::Function& function : module) {
    if (!function.isDeclaration() && !llvm::is_contained(kernels, &function)) {
      function.removeFnAttr(llvm::Attribute::OptimizeNone);
      function.removeFnAttr(llvm::Attribute::NoInline);
      function.addFnAttr(llvm::Attribute::AlwaysInline);
      function.setLinkage(llvm::GlobalValue::InternalLinkage);
    }
  }
  // A loop's closed form may need integers of 65 bits.
  const std::array options{"translator", "-replexitval=never"};
  llvm::cl::ParseCommandLineOptions(options.size(), options.data());
  run_passes(module, "default<O3>,always-inline,function-attrs");
  for (llvm::Function* kernel : kernels) {
    copy_written_arguments(*kernel);
  }
  run_passes(module, "function(sroa,scalarizer)");
  for (llvm::Function* kernel : kernels) {
    expand_intrinsics(*kernel);
  }
  run_passes(module, "function(lower-switch,loop-simplify,dce)");
}

} // namespace laegis::cuda
