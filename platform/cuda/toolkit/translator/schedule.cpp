#include "platform/cuda/toolkit/translator/translator.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/BasicAliasAnalysis.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScopedNoAliasAA.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>

namespace laegis::cuda {
namespace {

template <class Predicate>
bool all_objects_of(const llvm::Value* pointer, Predicate holds) {
  llvm::SmallVector<const llvm::Value*> objects;
  llvm::getUnderlyingObjects(pointer, objects, nullptr, 0);
  return llvm::all_of(objects, holds);
}

bool is_on_chip(const llvm::Value* object) {
  if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(object)) {
    return variable->getAddressSpace() == shared_space ||
           variable->getAddressSpace() == constant_space;
  }
  const auto* argument = llvm::dyn_cast<llvm::Argument>(object);
  return llvm::isa<llvm::AllocaInst>(object) || (argument != nullptr && argument->hasByValAttr());
}

bool comes_from_host(const llvm::Value* object) {
  return llvm::isa<llvm::Argument>(object) && !is_on_chip(object);
}

bool answers_late(const llvm::Instruction& instruction) {
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
    return may_be_global(load->getPointerOperand());
  }
  return llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction) &&
         may_be_global(instruction.getOperand(0));
}

/// Sorts a block's instructions by how many loads, each waiting for the last, lead up to them.
class LoadHoister {
public:
  explicit LoadHoister(llvm::AAResults& aliases) : aliases_(aliases) {}

  void sort(llvm::BasicBlock& block) {
    std::vector<llvm::Instruction*> body;
    for (llvm::Instruction& each :
         llvm::make_range(block.getFirstNonPHIIt(), block.getTerminator()->getIterator())) {
      depths_[&each] = depth_of(each);
      body.push_back(&each);
    }
    llvm::stable_sort(body, [&](const llvm::Instruction* a, const llvm::Instruction* b) {
      return depths_[a] < depths_[b];
    });
    for (llvm::Instruction* each : body) {
      each->moveBefore(block.getTerminator());
    }
  }

private:
  unsigned depth_of(llvm::Instruction& instruction) {
    unsigned depth = 0;
    for (const llvm::Value* operand : instruction.operands()) {
      if (const auto found = depths_.find(operand); found != depths_.end()) {
        depth = std::max(
            depth, found->second + (answers_late(*llvm::cast<llvm::Instruction>(operand)) ? 1 : 0));
      }
    }
    const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
    const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    if (load != nullptr && load->isSimple()) {
      depth = std::max(depth, depth_after_writes(*load));
      loads_done_ = std::max(loads_done_, depth + (answers_late(*load) ? 1 : 0));
    } else if ((instruction.mayHaveSideEffects() || instruction.mayReadFromMemory()) &&
               (intrinsic == nullptr || !intrinsic->isAssumeLikeIntrinsic())) {
      depth = std::max({depth, loads_done_, effects_.empty() ? 0 : depths_[effects_.back()]});
      effects_.push_back(&instruction);
    }
    return depth;
  }

  unsigned depth_after_writes(const llvm::LoadInst& load) {
    const bool is_global = all_objects_of(load.getPointerOperand(), comes_from_host);
    unsigned passed = 0;
    for (const llvm::Instruction* effect : llvm::reverse(effects_)) {
      const auto* store = llvm::dyn_cast<llvm::StoreInst>(effect);
      constexpr unsigned most_passed = 64;
      if (store == nullptr || !store->isSimple() || ++passed > most_passed) {
        return depths_[effect];
      }
      if (!(is_global && !may_be_global(store->getPointerOperand())) &&
          !aliases_.isNoAlias(llvm::MemoryLocation::get(store), llvm::MemoryLocation::get(&load))) {
        return depths_[effect];
      }
    }
    return 0;
  }

  llvm::AAResults& aliases_;
  llvm::DenseMap<const llvm::Value*, unsigned> depths_;
  std::vector<const llvm::Instruction*> effects_;
  unsigned loads_done_ = 0;
};

} // namespace

bool may_be_global(const llvm::Value* pointer) { return !all_objects_of(pointer, is_on_chip); }

void hoist_loads(llvm::Function& kernel) {
  const llvm::TargetLibraryInfoImpl facts{llvm::Triple{kernel.getParent()->getTargetTriple()}};
  const llvm::TargetLibraryInfo library{facts};
  llvm::AssumptionCache assumptions{kernel};
  llvm::BasicAAResult basic{kernel.getDataLayout(), kernel, library, assumptions};
  llvm::ScopedNoAliasAAResult restricted;
  llvm::AAResults aliases{library};
  aliases.addAAResult(basic);
  aliases.addAAResult(restricted);
  for (llvm::BasicBlock& block : kernel) {
    LoadHoister{aliases}.sort(block);
  }
}

std::vector<llvm::BasicBlock*> convergent_order(llvm::Function& kernel) {
  const llvm::DominatorTree dominators{kernel};
  const llvm::LoopInfo loops{dominators};
  std::vector<llvm::BasicBlock*> order;
  std::set<const llvm::BasicBlock*> seen;
  // A reversed post-order, so what is visited first comes last.
  const auto visit = [&](const auto& self, llvm::BasicBlock* block) -> void {
    if (!seen.insert(block).second) {
      return;
    }
    llvm::SmallVector<llvm::BasicBlock*> next;
    if (loops.isLoopHeader(block)) {
      loops.getLoopFor(block)->getExitBlocks(next);
    }
    llvm::append_range(next, llvm::reverse(llvm::successors(block)));
    for (llvm::BasicBlock* each : next) {
      self(self, each);
    }
    order.push_back(block);
  };
  visit(visit, &kernel.getEntryBlock());
  std::ranges::reverse(order);
  return order;
}

} // namespace laegis::cuda
