// SPDX-License-Identifier: Apache-2.0
pragma solidity 0.8.39;

/// An append-only list of opaque entries for each wallet. It has no admin, upgrade path or fee.
contract Ledger {
    struct Head {
        /// keccak256(the link before, keccak256(payload)), starting from zero.
        bytes32 link;
        uint64 count;
        uint64 lastBlock;
    }

    mapping(address wallet => Head) public heads;

    /// `previousBlock` leads a reader from entry to entry, whatever range of blocks its node allows.
    event Entry(address indexed wallet, uint256 number, uint256 previousBlock, bytes payload);

    /// The sender's list is not the one that the entry was made for.
    error HeadMoved();

    /// Appends only to the list that ends in `link`, so of all the transactions made from one state, one succeeds.
    function append(bytes32 link, bytes calldata payload) external {
        Head memory head = heads[msg.sender];
        if (head.link != link) revert HeadMoved();
        emit Entry(msg.sender, head.count, head.lastBlock, payload);
        heads[msg.sender] = Head(keccak256(abi.encode(link, keccak256(payload))), head.count + 1, uint64(block.number));
    }
}
